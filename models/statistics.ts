import { type RowValues, valueIn } from './detectors/detector.ts';

/** A normal distribution's quartiles are this many standard deviations apart. */
export const QUARTILE_WIDTH = 1.349;

export function finiteOf(values: ArrayLike<number>): Float64Array {
  const finite = new Float64Array(values.length);
  let count = 0;
  for (let index = 0; index < values.length; index++)
    if (Number.isFinite(values[index])) finite[count++] = values[index];
  return finite.subarray(0, count);
}

/** The finite values, in rising order. */
export function sortedFinite(values: ArrayLike<number>): Float64Array {
  return finiteOf(values).sort();
}

/** Linear interpolation between ranks, as numpy does by default. NaN if there are no values. */
export function quantile(sorted: Float64Array, share: number): number {
  if (sorted.length === 0) return NaN;
  const rank = share * (sorted.length - 1);
  const lower = sorted[Math.floor(rank)];
  return lower + (rank % 1) * (sorted[Math.ceil(rank)] - lower);
}

/** Of the finite values; NaN if there are none. */
export function median(values: ArrayLike<number>): number {
  return quantile(sortedFinite(values), 0.5);
}

export function mean(values: Float64Array): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index];
  return sum / values.length;
}

/** The smallest step that the sensor is seen to take. For one that never moved, a guess from its size. */
export function resolutionOf(values: ArrayLike<number>): number {
  return resolutionOfSorted(sortedFinite(values));
}

export function resolutionOfSorted(sorted: Float64Array): number {
  const size = Math.abs(quantile(sorted, 0.5)) || 1;
  let finest = Infinity;
  for (let rank = 1; rank < sorted.length; rank++) {
    const step = sorted[rank] - sorted[rank - 1];
    if (step > 1e-9 * size && step < finest) finest = step;
  }
  return Number.isFinite(finest) ? finest : 1e-3 * size;
}

export function countOf(values: Float64Array, matches: (value: number) => boolean): number {
  let count = 0;
  for (let index = 0; index < values.length; index++) if (matches(values[index])) count++;
  return count;
}

/** One input's value in each row. */
export function columnOf(rows: readonly RowValues[], input: number): Float64Array {
  const column = new Float64Array(rows.length);
  for (let row = 0; row < rows.length; row++) column[row] = valueIn(rows[row], input);
  return column;
}
