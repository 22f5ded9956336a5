import type { Table } from '../../modbus/request.ts';
import type { Unit } from '../../modbus/server/answer.ts';
import { BYTE_WIDTH, type ByteOrder, encodeValue, type ValueType } from '../../modbus/value-codec.ts';

export type { Unit };

export interface ServedValue {
  readonly table: Table;
  readonly address: number;
  /** By default one unsigned register, or one bit. */
  readonly type?: ValueType;
  readonly order?: ByteOrder;
  /** The raw value now. */
  readonly value: () => number | boolean;
}

/** A unit that has exactly these values, each looked up when it is read. */
export function unitOf(values: readonly ServedValue[]): Unit {
  const words = new Map<string, () => number>();
  for (const { table, address, type = 'uint16', order = 'ABCD', value } of values) {
    for (let word = 0; word < BYTE_WIDTH[type] / 2; word++) {
      words.set(`${table} ${address + word}`, () => {
        const bytes = encodeValue(Number(value()), type, order);
        return (bytes[2 * word] << 8) | bytes[2 * word + 1];
      });
    }
  }
  return { read: (table, address) => words.get(`${table} ${address}`)?.() };
}
