import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeBlock, encodeBlock } from '../../../../agent/store/readings/block-codec.ts';
import { scaled } from '../../../../agent/store/readings/layouts.ts';
import { decodeRow, encodeRow } from '../../../../agent/store/readings/row-codec.ts';
import { decimalScaling } from '../../../../drivers/modbus/scaling.ts';
import { seededRandom } from '../../../../foundation/random.ts';
import { frameOf } from '../../../rigs/agent-parts.ts';

const scaling = fc.constantFrom([1, 0], [0.1, 0], [0.001, -40], [1 / 3, 0]).map((pair) => decimalScaling(...pair));
const raws = [
  fc.double({ noNaN: true }),
  fc.float({ noNaN: true, noDefaultInfinity: true }),
  fc.integer(),
  fc.integer({ min: -40, max: 70_000 }),
  fc.nat().map((whole) => 2 * whole),
  fc.nat(9999).map((whole) => Math.fround(whole / 100)),
  fc.constantFrom(0, -0, 1),
];
const column = fc.tuple(scaling, fc.constantFrom(...raws), fc.boolean()).chain(([scale, raw, isScaled]) => {
  const value = raw.map((number) => (isScaled ? scaled(number, scale) : number));
  const cell = fc.oneof(
    { arbitrary: value, weight: 9 },
    { arbitrary: fc.constantFrom('timeout', 'invalid'), weight: 1 },
  );
  return fc.tuple(fc.constant(scale), fc.array(cell, { minLength: 1, maxLength: 300, size: 'max' }));
});

function blockOf(cells) {
  const { values, quality } = frameOf('d', [], 0, cells);
  return {
    values,
    quality,
    seqs: Int32Array.from(cells, (_, at) => 3 * at),
    times: Int32Array.from(cells, (_, at) => 1000 * at + (at % 7)),
  };
}

test('a row gives back every value and quality exactly', () => {
  fc.assert(
    fc.property(column, ([scale, cells]) => {
      const { values, quality } = blockOf(cells);
      const layout = { scalings: cells.map(() => scale) };
      const decoded = { values: new Float64Array(cells.length), quality: new Uint8Array(cells.length) };
      decodeRow(encodeRow({ values, quality }, layout), layout, decoded);
      expect(decoded).toEqual({ values, quality });
    }),
    { seed: 3, numRuns: 200 },
  );
});

test('a block gives back every value, quality and time exactly', () => {
  fc.assert(
    fc.property(column, ([scale, cells]) => {
      const layout = { scalings: [scale] };
      expect(decodeBlock(encodeBlock(blockOf(cells), layout), layout)).toEqual(blockOf(cells));
    }),
    { seed: 4, numRuns: 500 },
  );
});

test('a block with a flipped bit gives no values rather than wrong ones', () => {
  const layout = { scalings: [decimalScaling(1, 0)] };
  const data = encodeBlock(blockOf([1, 5, 2, 9]), layout);
  data[data.length - 1] ^= 1;
  expect(decodeBlock(data, layout)).toBeUndefined();
});

test.each([
  ['a scaled 16-bit register', 0.1, Math.round, 1],
  ['a scaled float32', 0.001, Math.fround, 2.6],
])('%s with noise is kept short', (_name, scale, round, mostBytes) => {
  const random = seededRandom(1);
  const scalings = [decimalScaling(scale, 0)];
  const cells = Array.from({ length: 600 }, () => scaled(round(2000 + 10 * random.normal()), scalings[0]));
  const block = { ...blockOf(cells), times: new Int32Array(600) };
  expect(encodeBlock(block, { scalings }).length / 600).toBeLessThan(mostBytes);
});
