import { z } from 'zod';
import type { PointInfo } from '../../../drivers/frame.ts';
import { addressWidth, type ModbusPoint } from '../../../drivers/modbus/point.ts';
import { type Place, parseRegister, registerNumber } from '../../../drivers/modbus/register-number.ts';
import { ADDRESS_COUNT, holdsBits, TABLES } from '../../../drivers/modbus/request.ts';
import { decimalScaling } from '../../../drivers/modbus/scaling.ts';
import { rawSentinels } from '../../../drivers/modbus/sentinel.ts';
import { BYTE_ORDERS, BYTE_WIDTH, VALUE_TYPES, type ValueType } from '../../../drivers/modbus/value-codec.ts';
import { choice } from '../../../foundation/choice.ts';
import type { Reject } from '../driver.ts';

const LAST_ADDRESS = ADDRESS_COUNT - 1;
const ADDRESS_RANGE = `must be between 0 and ${LAST_ADDRESS}: the number on the wire. A manual's 400001 goes under "register"`;
const BIT_RANGE = 'must be between 0 and 15; for a higher bit, give the address of the register that holds it';
const REGISTER_FORM =
  'The first coil is 00001, discrete input 10001, input register 30001 and holding register 40001 or 400001.';
const SENTINEL_FORM = 'must be a number, such as -9999 or 0x8000';
const ALWAYS_INVALID = /^[-+]?(nan|inf|infinity)$/i;

/** In quotes, a whole number keeps all 64 bits. */
const sentinel = z.union([z.number(), z.string().regex(/^(-?\d{1,20}|0x[\da-f]{1,16})$/i, SENTINEL_FORM)], {
  error: SENTINEL_FORM,
});

export const pointSchema = z.strictObject({
  table: choice(TABLES).optional().describe('The Modbus table that holds the value.'),
  address: z
    .int()
    .min(0, ADDRESS_RANGE)
    .max(LAST_ADDRESS, ADDRESS_RANGE)
    .optional()
    .describe('The zero-based address on the wire.'),
  register: z
    .string()
    .optional()
    .describe('The number in a manual, such as 40001, 300008 or 4:03003, in place of table and address.'),
  type: choice(VALUE_TYPES).optional().describe('How the registers hold the number; uint16 if left out.'),
  order: choice(BYTE_ORDERS).optional().describe('The byte order; ABCD, most significant first, if left out.'),
  bit: z
    .int()
    .min(0, BIT_RANGE)
    .max(15, BIT_RANGE)
    .optional()
    .describe('Reads one bit of the register as 0 or 1; bit 0 is the least significant.'),
  invert: z.boolean().optional().describe('Swaps 0 and 1 in a coil, a discrete input or a bit.'),
  scale: z
    .number()
    .refine((scale) => scale !== 0, 'must not be 0, which would make every reading the same')
    .optional()
    .describe('Multiplies the raw value.'),
  offset: z.number().optional().describe('Is added after scaling.'),
  invalid: z
    .preprocess(
      (typed) => [typed].flat().filter((value) => !ALWAYS_INVALID.test(String(value))),
      z.array(sentinel).max(64),
    )
    .optional()
    .describe('Raw values, before scaling, by which the device means "no value".'),
});

export type TypedPoint = z.output<typeof pointSchema>;
type Mistake = readonly [key: keyof TypedPoint, message: string];

export function buildPoint(typed: TypedPoint & PointInfo, reject: Reject): ModbusPoint {
  const place = placeOf(typed, reject);
  if (place) for (const [key, message] of contradictions({ ...typed, ...place })) reject(key, message);
  const { table, address } = place ?? { table: 'holding', address: 0 };
  const { type = 'uint16', order = 'ABCD', invert = false, scale = 1, offset = 0 } = typed;

  const width = addressWidth({ table, type });
  if (address + width > ADDRESS_COUNT) {
    reject(
      typed.register ? 'register' : 'address',
      `takes ${width} registers, so it runs past the last address, ${LAST_ADDRESS}.`,
    );
  }
  const invalid = (typed.invalid ?? []).flatMap((value) => {
    const raw = rawSentinels(typeof value === 'string' ? BigInt(value) : value, type);
    const advice = BYTE_WIDTH[type] === 8 ? 'Put a 64-bit pattern in quotes.' : 'Give the raw value, before scaling.';
    if (raw.length === 0) reject('invalid', `lists ${value} as invalid, which no ${type} can be. ${advice}`);
    return raw;
  });

  const isBit = holdsBits(table) || typed.bit !== undefined;
  const wrapsAt = typed.wrapsAt ?? (isBit ? undefined : integerRange(type, scale));
  return { ...typed, table, address, type, order, invert, scale, offset, invalid, wrapsAt };
}

function integerRange(type: ValueType, scale: number): number | undefined {
  if (type.startsWith('float')) return undefined;
  const { multiplier, divisor } = decimalScaling(Math.abs(scale), 0);
  return (2 ** (8 * BYTE_WIDTH[type]) * multiplier) / divisor;
}

function placeOf({ table, address, register }: TypedPoint, reject: Reject): Place | undefined {
  if (register === undefined) {
    if (table !== undefined && address !== undefined) return { table, address };
    const advice = `Give "table" (${TABLES.join(', ')}) and "address", or a manual's number, as in "register: 40001".`;
    reject([], `has no "${table ? 'address' : 'table'}". ${advice}`);
    return undefined;
  }
  const place = parseRegister(register);
  if (!place) {
    reject('register', `has a "register" that is not a table's digit followed by a number from 1. ${REGISTER_FORM}`);
    return undefined;
  }
  const meaning = `has register ${register}, which is ${place.table} address ${place.address} on the wire`;
  if (address !== undefined) reject('address', `${meaning}, and also an "address". Remove one.`);
  else if (table && table !== place.table) reject('table', `${meaning}, but "table" is ${table}. ${REGISTER_FORM}`);
  else return place;
  return undefined;
}

/** Some devices do use such addresses on the wire, as SunSpec inverters do, so this is no mistake. */
export function doubtAddress(keys: object): string | undefined {
  const { table, address, register } = keys as TypedPoint;
  if (!table || address === undefined || register !== undefined) return undefined;
  const meant = parseRegister(String(address));
  if (meant?.table !== table) return undefined;
  return (
    `asks for ${table} address ${address} on the wire. If that is the manual's number for address ${meant.address}, ` +
    `write "register: ${address}". If it is right, "register: ${registerNumber({ table, address })}" says so.`
  );
}

function* contradictions(point: TypedPoint & Place): Generator<Mistake> {
  const given = (...keys: (keyof TypedPoint)[]): (keyof TypedPoint)[] => keys.filter((key) => point[key] !== undefined);
  if (holdsBits(point.table)) {
    for (const key of given('type', 'order', 'bit', 'scale', 'offset', 'invalid')) {
      const advice = 'Remove it, or use the holding or input table.';
      yield [key, `is in the ${point.table} table, which holds single bits, so "${key}" does not apply. ${advice}`];
    }
  } else if (point.bit !== undefined) {
    for (const key of given('scale', 'offset')) yield [key, `is a single bit, so "${key}" does not apply. Remove it.`];
    if (point.type && BYTE_WIDTH[point.type] > 2) {
      yield ['type', `is a bit of one 16-bit register, so it cannot be a ${point.type}. Remove "type" or "bit".`];
    }
  } else {
    if (point.invert) yield ['invert', 'is a number, and "invert" is for bits. Add "bit", or use "scale: -1".'];
    if (!point.type && (point.order === 'CDAB' || point.order === 'DCBA')) {
      yield ['order', `has the order ${point.order} but no type. Add one, such as "type: float32".`];
    }
  }
}
