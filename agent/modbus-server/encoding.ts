import { type ByteOrder, encodeValue } from '../../drivers/modbus/value-codec.ts';

export const SERVED_TYPES = ['float32', 'float64', 'int16', 'uint16', 'int32', 'uint32'] as const;
export type ServedType = (typeof SERVED_TYPES)[number];

/** Each integer type gives up one extreme to mean "no value", so that a missing value never reads as 0. */
const INTEGERS = {
  int16: { least: -0x7fff, most: 0x7fff, missing: -0x8000 },
  uint16: { least: 0, most: 0xfffe, missing: 0xffff },
  int32: { least: -0x7fffffff, most: 0x7fffffff, missing: -0x80000000 },
  uint32: { least: 0, most: 0xfffffffe, missing: 0xffffffff },
};

/** The wire bytes of a value. One that its type cannot hold is served as missing, never wrapped or clipped. */
export function encodeServed(value: number, type: ServedType, order: ByteOrder): Uint8Array {
  if (type === 'float32' || type === 'float64') {
    const fits = Number.isFinite(type === 'float32' ? Math.fround(value) : value);
    return encodeValue(fits ? value : Number.NaN, type, order);
  }
  const { least, most, missing } = INTEGERS[type];
  const whole = Math.round(value);
  return encodeValue(whole >= least && whole <= most ? whole : missing, type, order);
}
