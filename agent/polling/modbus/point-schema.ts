import { z } from 'zod';
import type { PointInfo } from '../../../drivers/frame.ts';
import { addressWidth, type ModbusPoint } from '../../../drivers/modbus/point.ts';
import { ADDRESS_COUNT, holdsBits, TABLES } from '../../../drivers/modbus/request.ts';
import { rawSentinels } from '../../../drivers/modbus/sentinel.ts';
import { BYTE_ORDERS, BYTE_WIDTH, VALUE_TYPES } from '../../../drivers/modbus/value-codec.ts';
import { choice } from '../../../foundation/choice.ts';
import type { Reject } from '../driver.ts';

const LAST_ADDRESS = ADDRESS_COUNT - 1;
const ADDRESS_RANGE = `must be between 0 and ${LAST_ADDRESS}: the number on the wire, where a manual's 400001 is 0`;
const BIT_RANGE = 'must be between 0 and 15; for a higher bit, give the address of the register that holds it';
const SENTINEL_FORM = 'must be a number, such as -9999 or 0x8000';
const ALWAYS_INVALID = /^[-+]?(nan|inf|infinity)$/i;

/** In quotes, a whole number keeps all 64 bits. */
const sentinel = z.union([z.number(), z.string().regex(/^(-?\d{1,20}|0x[\da-f]{1,16})$/i, SENTINEL_FORM)], {
  error: SENTINEL_FORM,
});

export const pointSchema = z.strictObject({
  table: choice(TABLES).describe('The Modbus table that holds the value.'),
  address: z
    .int()
    .min(0, ADDRESS_RANGE)
    .max(LAST_ADDRESS, ADDRESS_RANGE)
    .describe('The zero-based address on the wire.'),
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
  for (const [key, message] of contradictions(typed)) reject(key, message);
  const { type = 'uint16', order = 'ABCD', invert = false, scale = 1, offset = 0 } = typed;

  const width = addressWidth({ table: typed.table, type });
  if (typed.address + width > ADDRESS_COUNT) {
    reject('address', `takes ${width} registers, so it runs past the last address, ${LAST_ADDRESS}.`);
  }
  const invalid = (typed.invalid ?? []).flatMap((value) => {
    const raw = rawSentinels(typeof value === 'string' ? BigInt(value) : value, type);
    const advice = BYTE_WIDTH[type] === 8 ? 'Put a 64-bit pattern in quotes.' : 'Give the raw value, before scaling.';
    if (raw.length === 0) reject('invalid', `lists ${value} as invalid, which no ${type} can be. ${advice}`);
    return raw;
  });

  return { ...typed, type, order, invert, scale, offset, invalid };
}

function* contradictions(point: TypedPoint): Generator<Mistake> {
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
