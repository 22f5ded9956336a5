import type { Milliseconds } from '../../foundation/duration.ts';

export const DATE_ORDERS = ['dmy', 'mdy', 'ymd'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];
export const ENCODINGS = ['utf-8', 'windows-1252', 'utf-16le', 'utf-16be'] as const;
export type DecimalMark = 'point' | 'comma';

/** What a user can say where a file does not speak for itself. */
export interface ReadOptions {
  /** The name of the time column. */
  readonly time?: string;
  /** Spaces the rows evenly, in file order, whatever times the file has. */
  readonly interval?: Milliseconds;
  /** The spacing of a file that has no times, such as a model's own interval. */
  readonly assumedInterval?: Milliseconds;
  readonly dateOrder?: DateOrder;
  /** For times without a zone: a name such as `Europe/Oslo`, or an offset such as `+01:00`. */
  readonly timezone?: string;
  readonly decimal?: DecimalMark;
  /** Numbers that stand for "no reading", in place of the usual ones. */
  readonly missing?: readonly number[];
  readonly encoding?: (typeof ENCODINGS)[number];
  /** The name of a workbook's sheet. */
  readonly sheet?: string;
  /** In a long table: the columns of tags and of values. The tag `none` says that the table is wide. */
  readonly tag?: string;
  readonly value?: string;
  /** The codes in a quality column that mark a good value. */
  readonly good?: readonly string[];
  /** Called now and then with the share of the file read, from 0 to 1. */
  readonly onProgress?: (share: number) => void;
}

/** Which columns to read. Names match in any letter case. */
export interface Selection {
  /** In the order wanted. Without it: every numeric column that is not among `flags`. */
  readonly columns?: readonly string[];
  /** Labels and gates. An unknown word in one is an error, because "missing" would change its meaning. */
  readonly flags?: readonly string[];
  /** Also takes the columns in which every value is missing. */
  readonly keepsEmpty?: boolean;
}
