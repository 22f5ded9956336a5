// Manuals number a value by a digit for its table, then its place counted from 1: 40001 is holding address 0.
import { ADDRESS_COUNT, TABLES, type Table } from './request.ts';

export interface Place {
  readonly table: Table;
  /** Zero-based, as on the wire. */
  readonly address: number;
}

const TABLE_DIGITS: Readonly<Record<Table, string>> = { coil: '0', discrete: '1', input: '3', holding: '4' };
const JOINED = /^([0134])(\d{4,5})$/;
/** 0x0010 is left out, because it is also a hexadecimal number. */
const SEPARATED = /^(?!0x)([0134])[x:](\d{1,5})$/i;

/** Takes 40001, 400001, 4x0001 and 4:00001. */
export function parseRegister(text: string): Place | undefined {
  const [, digit, number] = JOINED.exec(text.trim()) ?? SEPARATED.exec(text.trim()) ?? [];
  const table = TABLES.find((table) => TABLE_DIGITS[table] === digit);
  const address = Number(number) - 1;
  return table && address >= 0 && address < ADDRESS_COUNT ? { table, address } : undefined;
}

/** In five digits where they are enough. */
export function registerNumber({ table, address }: Place): string {
  return TABLE_DIGITS[table] + String(address + 1).padStart(4, '0');
}
