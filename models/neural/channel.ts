import { z } from 'zod';
import { quantile, resolutionOfSorted } from '../statistics.ts';

/** The learnt range reaches this share of its width past the data at either end. */
const RANGE_MARGIN = 0.5;
/** No network is trusted more closely than this share of an input's scale. */
const LEAST_SPREAD = 0.02;
/** Nine in ten of a normal distribution lie within this many standard deviations. */
export const NORMAL_90 = 1.645;

/** How a network sees one input. */
export const channelSchema = z.strictObject({
  centre: z.number(),
  /** 0 for an input that had no reading to learn from, which is then always hidden. */
  scale: z.number().nonnegative(),
  /** The network is shown nothing outside these, so it cannot follow a wild reading. */
  low: z.number(),
  high: z.number(),
  /** Of the residual, in the input's own unit. */
  spread: z.number().positive(),
});
export type Channel = z.infer<typeof channelSchema>;

/** From an input's readings in order of size. Its `spread` is the least that will be believed. */
export function channelOf(sorted: Float64Array): Channel {
  if (sorted.length === 0) return { centre: 0, scale: 0, low: 0, high: 0, spread: Number.MAX_VALUE };
  const resolution = resolutionOfSorted(sorted);
  const [low, high] = [quantile(sorted, 0.01), quantile(sorted, 0.99)];
  const bulk = (quantile(sorted, 0.95) - quantile(sorted, 0.05)) / (2 * NORMAL_90);
  const scale = Math.max(resolution, bulk, (high - low) / 10);
  const margin = RANGE_MARGIN * (high - low);
  const spread = Math.max(resolution, LEAST_SPREAD * scale);
  return { centre: quantile(sorted, 0.5), scale, low: low - margin, high: high + margin, spread };
}
