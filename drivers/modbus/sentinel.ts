import { BYTE_WIDTH, type ValueType } from './value-codec.ts';

/**
 * The raw values that a sentinel from a manual stands for; none if the type cannot hold it. Manuals give either the
 * number or its bit pattern, so 0x8000 is -32768 in an int16.
 */
export function rawSentinels(typed: number | bigint, type: ValueType): number[] {
  if (type === 'float32' || type === 'float64') return floatSentinels(typed, type);
  if (typeof typed === 'number' && !Number.isInteger(typed)) return [];
  const bits = 8 * BYTE_WIDTH[type];
  const isSigned = type.startsWith('int');
  if (bits === 64 && typeof typed === 'number' && !Number.isSafeInteger(typed)) return rounded64(typed, isSigned);
  const whole = BigInt(typed);
  const signed = BigInt.asIntN(bits, whole);
  const unsigned = BigInt.asUintN(bits, whole);
  if (whole !== signed && whole !== unsigned) return [];
  return [Number(isSigned ? signed : unsigned)];
}

/** A number that has lost its last digits. Raw values are rounded alike, but a bit pattern cannot be recovered. */
function rounded64(typed: number, isSigned: boolean): number[] {
  if (!isSigned) return typed > 0 && typed <= 2 ** 64 ? [typed] : [];
  // Both 0x7FFFFFFFFFFFFFFF and 0x8000000000000000 round to this.
  if (typed === 2 ** 63) return [typed, -typed];
  return Math.abs(typed) <= 2 ** 63 ? [typed] : [];
}

function floatSentinels(typed: number | bigint, type: 'float32' | 'float64'): number[] {
  const number = Number(typed);
  const nearest = type === 'float32' ? Math.fround(number) : number;
  // A whole number too long for the type's mantissa is likely a bit pattern, such as 0x7F7FFFFF.
  const [least, limit] = type === 'float32' ? [2 ** 24, 2 ** 32] : [2 ** 53, 2 ** 64];
  if (!Number.isInteger(number) || number < least || number >= limit) return [nearest];
  const view = new DataView(new ArrayBuffer(8));
  view.setBigUint64(0, BigInt(typed));
  const pattern = type === 'float32' ? view.getFloat32(4) : view.getFloat64(0);
  // The pattern of -0 would match every true zero.
  return pattern === 0 ? [nearest] : [nearest, pattern];
}
