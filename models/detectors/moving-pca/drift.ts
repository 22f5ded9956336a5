import { z } from 'zod';
import { type Components, meanOf } from '../../multivariate/gaussian.ts';
import { SlidingWindow } from './window.ts';

/** A longer window takes every second, third, ... row. */
export const MOST_WINDOW_POINTS = 512;
/** Components with at least this share of the first one's variance may swap places with it. */
const CLOSE_VARIANCE = 0.5;
/** A window with less than this share of the least swing seen in training has no direction worth judging. */
const QUIET_SHARE = 0.25;
const LEAST_SIGMA = 0.002;

export const driftSchema = (inputCount: number) =>
  z.strictObject({
    length: z.int().min(2).max(MOST_WINDOW_POINTS),
    stride: z.int().positive(),
    /** The leading components of the reference, which span the subspace that the eigenvector should stay in. */
    subspace: z.array(z.array(z.number()).length(inputCount)).min(1),
    means: z.array(z.number()).length(inputCount),
    sigmas: z.array(z.number().positive()).length(inputCount),
    leastVariance: z.number().nonnegative(),
    /** How many whole windows the reference held. */
    windows: z.number().positive(),
  });
/** How the window's leading eigenvector behaved in the healthy reference period. */
export type Drift = z.infer<ReturnType<typeof driftSchema>>;

/** The eigenvector itself or, where leading eigenvalues are close, its part outside their subspace. */
export function followed(leading: Float64Array, subspace: readonly number[][], out: Float64Array): Float64Array {
  out.set(leading);
  if (subspace.length === 1) return out;
  for (const axis of subspace) {
    let along = 0;
    for (let input = 0; input < out.length; input++) along += axis[input] * leading[input];
    for (let input = 0; input < out.length; input++) out[input] -= along * axis[input];
  }
  return out;
}

/** `points` are `stride` rows apart. Undefined if they do not fill two windows. */
export function fitDrift(
  points: readonly Float64Array[],
  { variances, axes }: Components,
  length: number,
  stride: number,
): Drift | undefined {
  if (points.length < 2 * length) return undefined;
  const subspace = axes.filter((_, at) => variances[at] >= CLOSE_VARIANCE * variances[0]);
  const window = new SlidingWindow(length, axes[0]);
  const seen: Float64Array[] = [];
  let leastVariance = Infinity;
  for (const point of points) {
    window.push(point);
    if (Number.isNaN(window.state.variance)) continue;
    leastVariance = Math.min(leastVariance, QUIET_SHARE * window.state.variance);
    seen.push(followed(window.state.leading, subspace, new Float64Array(point.length)));
  }
  const means = [...meanOf(seen)];
  const sigmas = means.map((mean, input) => {
    const squares = seen.reduce((sum, vector) => sum + (vector[input] - mean) ** 2, 0);
    return Math.max(LEAST_SIGMA, Math.sqrt(squares / seen.length));
  });
  return { length, stride, subspace, means, sigmas, leastVariance, windows: points.length / length };
}
