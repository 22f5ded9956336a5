export const MOST_BYTES = 4 * 2 ** 30;
export const MOST_ROW_CHARACTERS = 2 ** 20;
export const MOST_COLUMNS = 10_000;
export const MOST_ROWS = 20_000_000;
/** Rows times the columns read. A value takes 9 bytes. */
export const MOST_VALUES = 100_000_000;
/** Unpacked. A workbook is read whole, and takes several times this in memory. */
export const MOST_WORKBOOK_BYTES = 256 * 2 ** 20;
/** The workbook library copies all rows so far after each chunk, and takes minutes over a million. */
export const MOST_WORKBOOK_ROWS = 300_000;
export const MOST_WORKBOOK_PARTS = 10_000;
/** The rows in which the header is looked for. */
export const HEAD_ROWS = 1000;
