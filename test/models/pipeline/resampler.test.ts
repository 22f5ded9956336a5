import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Resampler } from '../../../models/pipeline/resampler.ts';

function rowsFrom(pushes) {
  const resampler = new Resampler(pushes[0].length - 1, 1000);
  return pushes.flatMap(([time, ...values]) => {
    const row = resampler.take(time, values);
    return row ? [[row.time, row.steps, ...row.values]] : [];
  });
}

const jitters = fc.array(fc.integer({ min: -200, max: 200 }), { minLength: 50, maxLength: 200 });

test('each reading at the interval is a row at once, despite jitter and a drifting clock', () => {
  const property = fc.property(jitters, fc.integer({ min: 970, max: 1030 }), (offsets, period) => {
    const pushes = offsets.map((offset, row) => [row * period + offset, row]);
    expect(rowsFrom(pushes)).toEqual(pushes.map(([time, value], row) => [time, row === 0 ? Infinity : 1, value]));
  });
  fc.assert(property, { seed: 1 });
});

test('two devices make one row when the second answers, whichever is first', () => {
  const property = fc.property(jitters, (offsets) => {
    const rounds = offsets.map((offset, row) =>
      [
        [1000 * row, row, NaN],
        [1000 * row + offset, NaN, row],
      ].sort((a, b) => a[0] - b[0]),
    );
    const rows = rowsFrom(rounds.flat()).map(([time, , ...values]) => [time, ...values]);
    expect(rows).toEqual(rounds.map((round, row) => [round[1][0], row, row]));
  });
  fc.assert(property, { seed: 1 });
});

test('faster data is averaged, a row for each interval', () => {
  const rows = rowsFrom(Array.from({ length: 100 }, (_, index) => [100 * index, index]));
  expect(rows.slice(2, 5)).toEqual([
    [1500, 1, 10.5],
    [2500, 1, 20.5],
    [3500, 1, 30.5],
  ]);
});

test('slower data says how many intervals have passed, and nothing is made up between', () => {
  expect(
    rowsFrom([
      [0, 1],
      [5000, 2],
      [1e12, 3],
      [0, 4],
    ]).map(([, steps, value]) => [steps, value]),
  ).toEqual([
    [Infinity, 1],
    [5, 2],
    [1e9 - 5, 3],
    [Infinity, 4],
  ]);
});

test('a dead device delays one row, and rejoins its round when it is back', () => {
  const pushes = Array.from({ length: 12 }, (_, row) => [
    [1000 * row, row, NaN],
    ...(row < 2 || row > 7 ? [[1000 * row + 10, NaN, row]] : []),
  ]);
  const rows = rowsFrom(pushes.flat());
  expect(rows).toContainEqual([4000, 1, 4, NaN]);
  expect(rows.slice(-2)).toEqual([
    [10_010, 1, 10, 10],
    [11_010, 1, 11, 11],
  ]);
});
