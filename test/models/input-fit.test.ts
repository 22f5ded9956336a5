import fc from 'fast-check';
import { expect, test } from 'vitest';
import { misfitsOf } from '../../models/input-fit.ts';

const wave = (centre: number, swing: number) =>
  Float64Array.from({ length: 500 }, (_, row) => centre + swing * Math.sin(row));
const normal = (median: number, swing: number) => ({
  median,
  spread: swing,
  low: median - swing,
  high: median + swing,
});
const model = {
  inputs: ['level', 'flow', 'heat'],
  training: { normals: [normal(2, 0.3), normal(80, 20), normal(40, 5)] },
};
const [level, flow, heat] = [wave(2, 0.3), wave(80, 20), wave(40, 5)];
const reasons = (...values) => misfitsOf(model, { columns: ['a', 'b', 'c'], values }).map(({ reason }) => reason);

test('swapped and rotated columns are named', () => {
  expect(reasons(level, flow, heat)).toEqual([]);
  expect(reasons(flow, level, heat)).toEqual([
    expect.stringContaining('like "flow"'),
    expect.stringContaining('like "level"'),
  ]);
  expect(reasons(flow, heat, level)).toHaveLength(3);
});

test('feet and Fahrenheit are recognised', () => {
  expect(reasons(wave(6.6, 1), flow, wave(104, 9))).toEqual([
    expect.stringContaining('ft for m'),
    expect.stringContaining('°F for °C'),
  ]);
});

test('a sensor that is stuck or shifted throughout, or wild for part of the file, is a fault and no misfit', () => {
  const fits = fc.property(fc.double({ min: -200, max: 200, noNaN: true }), fc.nat(450), (value, rows) => {
    expect(reasons(wave(value, 0), flow, heat)).toEqual([]);
    expect(reasons(wave(value, 0.3), flow, heat)).toEqual([]);
    expect(
      reasons(
        level.map((one, row) => (row < rows ? one * value : one)),
        flow,
        heat,
      ),
    ).toEqual([]);
  });
  fc.assert(fits, { seed: 1, numRuns: 300 });
});
