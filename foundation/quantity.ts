/** A value for a sentence: `4.31 m`. Whole digits are never rounded away. */
export function formatQuantity(value: number, unit?: string, digits = 4): string {
  const rounded = Math.abs(value) >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits));
  return unit ? `${rounded} ${unit}` : String(rounded);
}
