import { expect, test } from 'vitest';
import { seededRandom } from '../../../foundation/random.ts';
import { repairOf } from '../../../models/repair/repair.ts';

const random = seededRandom(1);
const times = Float64Array.from({ length: 3000 }, (_, row) => 60_000 * row);
const truth = times.map((_, row) => 2 + Math.sin(row / 15) + 0.01 * random.normal());
const filledRows = ({ estimateAt }) => [...times.keys()].filter((row) => !Number.isNaN(estimateAt(times[row])));
const range = (from, to) => Array.from({ length: to - from }, (_, at) => from + at);

test.each([
  ['dropout', 0, 1100],
  ['frozen', truth[1000], 1100],
  ['spike', 9, 1001],
])(
  'a %s is replaced by what the signal did elsewhere, and the readings after it are left alone',
  (fault, value, end) => {
    const repair = repairOf(times, truth.slice().fill(value, 1000, end), [
      { from: times[1000], to: times[end + 5], fault },
    ]);
    expect(filledRows(repair)).toEqual(range(1000, end));
    for (const row of range(1000, end)) expect(Math.abs(repair.estimateAt(times[row]) - truth[row])).toBeLessThan(0.06);
  },
);

test('a gap at the end is filled from the one side that it has', () => {
  const repair = repairOf(times, truth.slice().fill(NaN, 2950), []);
  expect(repair.estimateAt(times[2999])).toBeCloseTo(truth[2999], 1);
});

test("nothing is invented for a state, for another device's rows, or for a gap longer than the history", () => {
  expect(filledRows(repairOf(times, truth.map(Math.round).fill(NaN, 50, 60), []))).toEqual([]);
  expect(
    filledRows(repairOf(times, truth.map((value, row) => (row % 2 && row < 2999 ? NaN : value)).fill(NaN, 2999), []))
      .length,
  ).toBeLessThan(2);
  expect(filledRows(repairOf(times, truth.slice().fill(NaN, 500, 2500), []))).toEqual([]);
});
