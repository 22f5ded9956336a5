/** The value is `(raw * multiplier + addend) / divisor`. */
export interface Scaling {
  readonly multiplier: number;
  readonly addend: number;
  readonly divisor: number;
}

/** The largest power of ten that a double holds exactly. */
const MOST_DECIMALS = 22;

/**
 * Writes a decimal scale and offset as whole numbers over a power of ten. The only rounding is then in the
 * division, so 234 at a scale of 0.1 is 23.4, where 234 * 0.1 is 23.400000000000002.
 */
export function decimalScaling(scale: number, offset: number): Scaling {
  for (let decimals = 0, divisor = 1; decimals <= MOST_DECIMALS; decimals++, divisor *= 10) {
    const multiplier = Math.round(scale * divisor);
    const addend = Math.round(offset * divisor);
    if (!Number.isSafeInteger(multiplier) || !Number.isSafeInteger(addend)) break;
    if (multiplier / divisor === scale && addend / divisor === offset) return { multiplier, addend, divisor };
  }
  return { multiplier: scale, addend: offset, divisor: 1 };
}
