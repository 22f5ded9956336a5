import type { PointInfo } from '../frame.ts';
import { holdsBits, type Table } from './request.ts';
import { BYTE_WIDTH, type ByteOrder, type ValueType } from './value-codec.ts';

/** Where a value stands in a device and how it is read. A coil or discrete input uses only `invert`. */
export interface ModbusPoint extends PointInfo {
  readonly table: Table;
  /** Zero-based, as on the wire. */
  readonly address: number;
  readonly type: ValueType;
  readonly order: ByteOrder;
  /** One bit of a 16-bit register; 0 is the least significant. */
  readonly bit?: number;
  readonly invert: boolean;
  readonly scale: number;
  readonly offset: number;
  /** Raw values that mean "no value", as `rawSentinels` gives them. */
  readonly invalid: readonly number[];
}

/** How many addresses a point takes. */
export function addressWidth({ table, type }: Pick<ModbusPoint, 'table' | 'type'>): number {
  return holdsBits(table) ? 1 : BYTE_WIDTH[type] / 2;
}
