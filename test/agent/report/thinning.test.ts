import { expect, test } from 'vitest';
import { thin } from '../../../agent/report/thinning.ts';

function pointsOf(column: Float64Array, moments: number[], budget: number) {
  const { steps, values } = thin(
    column.map((_, row) => row * 10),
    column,
    moments,
    budget,
  );
  let time = 0;
  return steps.map((step, at) => {
    time += step;
    return [time / 10, values[at]];
  });
}

test('a short column is kept whole, and one lost reading is a gap', () => {
  const column = Float64Array.from({ length: 30 }, (_, row) => (row === 7 ? NaN : row));
  expect(pointsOf(column, [], 1000)).toEqual([...column].map((value, row) => [row, row === 7 ? null : value]));
});

test("the rows of another device's readings are no gaps", () => {
  const column = Float64Array.from({ length: 30 }, (_, row) => (row % 3 ? NaN : 1));
  expect(pointsOf(column, [], 1000).map(([, value]) => value)).toEqual(Array(10).fill(1));
});

test('a long, ragged column fits its budget and keeps its spikes, its outage and the start of its alarm', () => {
  const column = Float64Array.from({ length: 200_000 }, (_, row) => (row % 20 === 0 ? NaN : Math.sin(row)));
  column[12_345] = 9;
  column[12_346] = -9;
  column.fill(NaN, 50_001, 60_001);
  const points = pointsOf(column, [1_000_050], 2000);
  expect(points.length).toBeLessThan(2000);
  expect(points).toEqual(
    expect.arrayContaining([
      [12_345, 9],
      [12_346, -9],
      [55_000, null],
    ]),
  );
  expect(points.filter(([row]) => row > 100_000 && row < 100_020)).toHaveLength(19);
});

test('a column with no readings is an empty line', () => {
  expect(pointsOf(Float64Array.of(NaN, NaN), [0], 100)).toEqual([]);
});
