import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Quality } from '../../../drivers/frame.ts';
import { crc16 } from '../../../drivers/modbus/crc.ts';
import { planReads } from '../../../drivers/modbus/plan.ts';
import { addressWidth, type ModbusPoint } from '../../../drivers/modbus/point.ts';
import { PointDecoder } from '../../../drivers/modbus/point-decoder.ts';
import { mostPerRead, TABLES } from '../../../drivers/modbus/request.ts';
import { BYTE_ORDERS, encodeValue, VALUE_TYPES } from '../../../drivers/modbus/value-codec.ts';

const PLAIN = { name: 'p', table: 'holding', address: 0, type: 'int32', order: 'ABCD', scale: 1, offset: 0 } as const;
const point = (settings: Partial<ModbusPoint>): ModbusPoint => ({ ...PLAIN, invert: false, invalid: [], ...settings });

function decode(raw: number | bigint, settings: Partial<ModbusPoint>) {
  const described = point(settings);
  const reading = { values: new Float64Array(1), quality: new Uint8Array(1) };
  new PointDecoder(described, 0, 0).decode(encodeValue(raw, described.type, described.order), reading);
  return [reading.values[0], reading.quality[0]];
}

test('the CRC has its catalogued check value', () => {
  expect(crc16(Buffer.from('123456789'))).toBe(0x4b37);
});

test('orders reverse the words, swap the bytes, or both', () => {
  const wire = BYTE_ORDERS.map((order) =>
    Buffer.from(encodeValue(0x0102030405060708n, 'uint64', order)).toString('hex'),
  );
  expect(wire).toEqual(['0102030405060708', '0708050603040102', '0201040306050807', '0807060504030201']);
});

test('a scaled value is the double nearest to the decimal result', () => {
  const whole = fc.integer({ min: -99_999, max: 99_999 });
  const property = fc.property(
    whole,
    fc.integer({ min: 1, max: 999 }),
    whole,
    fc.nat(6),
    (raw, scale, offset, places) => {
      const decimal = (digits: number) => Number(`${digits}e-${places}`);
      const [value] = decode(raw, { scale: decimal(scale), offset: decimal(offset) });
      expect(value).toBe(decimal(raw * scale + offset));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('a 64-bit integer is good exactly when a double holds it', () => {
  const signed = fc.tuple(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.bigInt(0n, 16n), fc.constantFrom(...BYTE_ORDERS));
  const property = fc.property(signed, fc.constantFrom('int64', 'uint64'), ([bits, shift, order], type) => {
    const raw = type === 'int64' ? bits >> shift : BigInt.asUintN(64, bits) >> shift;
    const expected = BigInt(Number(raw)) === raw ? [Number(raw), Quality.good] : [Number.NaN, Quality.imprecise];
    expect(decode(raw, { type, order })).toEqual(expected);
  });
  fc.assert(property, { seed: 2, numRuns: 2000 });
});

test('a sentinel is matched before scaling, and before a bit is taken', () => {
  expect(decode(-10, { scale: 0.1, invalid: [-1] })).toEqual([-1, Quality.good]);
  expect(decode(-1, { scale: 0.1, invalid: [-1] })).toEqual([Number.NaN, Quality.invalid]);
  expect(decode(0xffff, { type: 'uint16', bit: 3, invalid: [0xffff] })).toEqual([Number.NaN, Quality.invalid]);
});

test('a run of points takes as few reads as the protocol allows', () => {
  const floats = Array.from({ length: 100 }, (_, index) => point({ address: 2 * index }));
  const coils = Array.from({ length: 2001 }, (_, address) => point({ table: 'coil', address }));
  expect(planReads([...floats, ...coils]).map((read) => read.count)).toEqual([2000, 1, 124, 76]);
});

test('every point lies whole in one read, and no read spans a gap or passes the limit', () => {
  const place = fc.record({
    table: fc.constantFrom(...TABLES),
    address: fc.nat(200),
    type: fc.constantFrom(...VALUE_TYPES),
  });
  const property = fc.property(fc.array(place, { maxLength: 1500, size: 'max' }), (places) => {
    const points = places.map(point);
    const reads = planReads(points);
    expect(reads.flatMap((read) => read.points).sort((a, b) => a - b)).toEqual([...points.keys()]);
    for (const read of reads) {
      const held = read.points.map((index) => points[index]);
      const used = held.flatMap((one) => Array.from({ length: addressWidth(one) }, (_, at) => one.address + at));
      expect([Math.min(...used), Math.max(...used) + 1]).toEqual([read.address, read.address + read.count]);
      expect(new Set(used).size).toBe(read.count);
      expect(held.every((one) => one.table === read.table) && read.count <= mostPerRead(read.table)).toBe(true);
    }
  });
  fc.assert(property, { seed: 3, numRuns: 25 });
});
