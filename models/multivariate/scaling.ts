import { z } from 'zod';
import { seededRandom } from '../../foundation/random.ts';
import type { Row } from '../detectors/detector.ts';
import { median, QUARTILE_WIDTH, quantile, resolutionOf, sortedFinite } from '../statistics.ts';

/** The width of the middle 90% of a normal distribution, in standard deviations. */
const MIDDLE_NINETY = 3.29;
/** Standardised values are cut off here, so that their squares stay finite in single precision. */
const FURTHEST = 1e6;
/** A training value this many spreads from the centre is a fault. */
const GROSS = 6;
const FEWEST_READINGS = 8;
export const WANDER_BLOCKS = 4;
/** What moved this far during training is expected to move twice as far again. */
const WANDER_ALLOWANCE = 2;
const MOST_SAMPLED_ROWS = 5000;
const MOST_SAMPLED_VALUES = 200_000;

export const scaleSchema = z.strictObject({
  centre: z.number(),
  /** 0 for an input that training hardly saw, and that is never judged. */
  spread: z.number().nonnegative(),
  resolution: z.number().nonnegative(),
});
export type Scale = z.infer<typeof scaleSchema>;

/** The rows in time order; if they are too many, one drawn from each equal stretch. */
export function sampleOf(rows: readonly Row[], seed: number): Float64Array[] {
  const count = Math.min(rows.length, MOST_SAMPLED_ROWS, Math.floor(MOST_SAMPLED_VALUES / rows[0].values.length));
  const random = seededRandom(seed);
  const startOf = (stretch: number): number => Math.floor((stretch * rows.length) / count);
  return Array.from(
    { length: count },
    (_, at) => rows[startOf(at) + random.below(startOf(at + 1) - startOf(at))].values,
  );
}

export function sampleColumn(sample: readonly Float64Array[], input: number): Float64Array {
  const column = new Float64Array(sample.length);
  for (let row = 0; row < sample.length; row++) column[row] = sample[row][input];
  return column;
}

/** The spread is the wider of two robust ones, so that a second mode, such as a pump's runs, lies within it. */
function scaleOf(column: Float64Array): Scale {
  const sorted = sortedFinite(column);
  if (sorted.length < FEWEST_READINGS) return { centre: 0, spread: 0, resolution: 0 };
  const width = (tail: number): number => quantile(sorted, 1 - tail) - quantile(sorted, tail);
  // Without the tails, or one fault in a constant input would pass for its resolution.
  const tail = Math.floor(0.02 * sorted.length);
  const resolution = resolutionOf(sorted.subarray(tail, sorted.length - tail));
  const spread = Math.max(width(0.25) / QUARTILE_WIDTH, width(0.05) / MIDDLE_NINETY, resolution);
  return { centre: quantile(sorted, 0.5), spread, resolution };
}

export function scalesOf(sample: readonly Float64Array[]): Scale[] {
  return Array.from(sample[0], (_, input) => scaleOf(sampleColumn(sample, input)));
}

/** A series whose level wandered in training, as a temperature's does, gets a wider band than its spread suggests. */
export function widened(spread: number, series: Float64Array): number {
  if (spread === 0) return 0;
  const length = Math.ceil(series.length / WANDER_BLOCKS);
  const medianOf = (block: number): number => median(series.subarray(block * length, (block + 1) * length));
  const levels = sortedFinite(Array.from({ length: WANDER_BLOCKS }, (_, block) => medianOf(block)));
  return Math.hypot(spread, WANDER_ALLOWANCE * (quantile(levels, 1) - levels[0]));
}

/** In spreads from the centre; NaN stays NaN. */
export function standardise<Out extends Float32Array | Float64Array>(
  values: Float64Array,
  scales: readonly Scale[],
  out: Out,
): Out {
  for (let input = 0; input < scales.length; input++) {
    const { centre, spread } = scales[input];
    out[input] = spread > 0 ? Math.max(-FURTHEST, Math.min(FURTHEST, (values[input] - centre) / spread)) : NaN;
  }
  return out;
}

export function restore(standard: number, { centre, spread }: Scale): number {
  return centre + standard * spread;
}

/** The sample standardised, with gross faults made missing. */
export function cleanPoints(sample: readonly Float64Array[], scales: readonly Scale[]): Float64Array[] {
  const width = scales.length;
  const all = new Float64Array(sample.length * width);
  return sample.map((values, row) => {
    const point = standardise(values, scales, all.subarray(row * width, (row + 1) * width));
    for (let input = 0; input < width; input++) if (Math.abs(point[input]) > GROSS) point[input] = NaN;
    return point;
  });
}
