export const MOST_BYTES = 4 * 2 ** 30;
export const MOST_ROW_CHARACTERS = 2 ** 20;
export const MOST_COLUMNS = 10_000;
export const MOST_ROWS = 20_000_000;
/** Rows times the columns read. A value takes 9 bytes. */
export const MOST_VALUES = 100_000_000;
