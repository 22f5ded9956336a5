import { Quality } from '../../drivers/frame.ts';
import { PointDecoder } from '../../drivers/modbus/point-decoder.ts';
import { BYTE_ORDERS, BYTE_WIDTH, type ByteOrder, type ValueType } from '../../drivers/modbus/value-codec.ts';

/** One way to read the registers that start at an address. */
export interface Interpretation {
  readonly type: ValueType;
  readonly order: ByteOrder;
  /** Null for a NaN, an infinity, or an integer that a double cannot hold. */
  readonly value: number | null;
  readonly plausible: boolean;
  /** The power of ten that turns the value into the expected one. */
  readonly scale?: number;
}

/** Likeliest first. A plausible float is seldom chance, whereas a small integer often is. */
const TYPES_BY_LIKELIHOOD = ['float32', 'uint16', 'int16', 'uint32', 'int32', 'float64', 'uint64', 'int64'] as const;

const SCALES = [1, 0.1, 0.01, 0.001, 0.0001, 10, 100, 1000];
/** A live value drifts between a look at the display and the read. */
const TOLERANCE = 0.02;

/** Every type that the data is long enough for, in every order. `expected` is what the instrument's display shows. */
export function interpret(data: Uint8Array, expected?: number): Interpretation[] {
  return TYPES_BY_LIKELIHOOD.filter((type) => BYTE_WIDTH[type] <= data.length).flatMap((type) =>
    BYTE_ORDERS.filter((order) => BYTE_WIDTH[type] > 2 || order === 'ABCD' || order === 'BADC').map((order) => {
      const value = decode(data, type, order);
      if (value === null) return { type, order, value, plausible: false };
      if (expected === undefined) return { type, order, value, plausible: looksMeasured(value, type, order) };
      const scale = SCALES.find((scale) => Math.abs(value * scale - expected) <= TOLERANCE * Math.abs(expected));
      return { type, order, value, plausible: scale !== undefined, scale };
    }),
  );
}

function decode(data: Uint8Array, type: ValueType, order: ByteOrder): number | null {
  const reading = { values: new Float64Array(1), quality: new Uint8Array(1) };
  const point = { name: '', table: 'holding', address: 0, invert: false, scale: 1, offset: 0, invalid: [] } as const;
  new PointDecoder({ ...point, type, order }, 0, 0).decode(data, reading);
  return reading.quality[0] === Quality.good ? reading.values[0] : null;
}

/** Bytes in the wrong order mostly give a size that no instrument shows. Zero tells nothing. */
function looksMeasured(value: number, type: ValueType, order: ByteOrder): boolean {
  const size = Math.abs(value);
  if (type.startsWith('float')) return size >= 1e-3 && size < 1e6;
  // Integers with swapped bytes are rare, and would mark many by chance.
  if (order === 'BADC' || order === 'DCBA') return false;
  return size > 0 && size <= (BYTE_WIDTH[type] === 2 ? 1e4 : 1e7);
}
