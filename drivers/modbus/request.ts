import type { QualityName } from '../frame.ts';

export const TABLES = ['coil', 'discrete', 'holding', 'input'] as const;
export type Table = (typeof TABLES)[number];

export const ADDRESS_COUNT = 65_536;
/** Set in the function code of an exception reply. */
export const EXCEPTION_FLAG = 0x80;

/** A stretch of one table, in registers or bits. */
export interface Span {
  readonly table: Table;
  readonly address: number;
  readonly count: number;
}

export interface ReadRequest extends Span {
  readonly unitId: number;
}

export interface Failure {
  readonly quality: QualityName;
  readonly problem: string;
  /** The code of a refusal. */
  readonly exception?: number;
  /** The request was not sent, because an earlier one of the same poll failed in this way. */
  readonly isAssumed?: boolean;
}

/** The data bytes of a reply, exactly as many as were asked for, or why there are none. */
export type Outcome = Uint8Array | Failure;

export function holdsBits(table: Table): boolean {
  return table === 'coil' || table === 'discrete';
}

/** The protocol's limit for one read. */
export function mostPerRead(table: Table): number {
  return holdsBits(table) ? 2000 : 125;
}

export function dataLength({ table, count }: Span): number {
  return holdsBits(table) ? Math.ceil(count / 8) : 2 * count;
}

export function describeSpan({ table, address, count }: Span): string {
  return count === 1 ? `${table} ${address}` : `${table} ${address} to ${address + count - 1}`;
}
