const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
/** A multiple of 1/256 prints briefly as it is, and may well come from an integer register. */
const COARSE_STEPS = 256;

/**
 * A float32 widened to a double prints with digits that the instrument never gave: 4.309999942779541 for 4.31.
 * This gives a short decimal that is the same float32, and leaves any other value alone.
 */
export function shortNumber(value: number): number {
  if (Math.fround(value) !== value || Number.isInteger(value * COARSE_STEPS)) return value;
  const exponent = Math.floor(Math.log10(Math.abs(value)));
  for (let digits = 6; digits <= 9 && digits - 1 - exponent < POWERS_OF_TEN.length; digits++) {
    const scale = POWERS_OF_TEN[digits - 1 - exponent];
    const rounded = Math.round(value * scale) / scale;
    if (Math.fround(rounded) === value) return rounded;
  }
  return value;
}
