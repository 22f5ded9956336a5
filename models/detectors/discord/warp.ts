import { heap, nearestKernels } from '../../kernels/nearest.ts';
import { type Match, type Profile, wholeBlocks } from './profile.ts';

export const DISTANCES = ['euclidean', 'dtw'] as const;

export interface Measure {
  readonly levelWeight: number;
  /** How many rows a warping path may stray from the diagonal (Sakoe and Chiba). Without it, or at 0, Euclidean. */
  readonly band?: number;
}

/** A tenth of the window. */
export const defaultBand = (window: number): number => Math.max(1, Math.round(window / 10));

/**
 * The nearest allowed window to `query` by dynamic time warping, or `known` if none is nearer than that. It settles
 * for the first that it finds nearer than `enough`.
 */
export function warpNearest(profile: Profile, query: Float64Array, measure: Measure, known: Match, enough = 0): Match {
  if (known.distance === 0) return known;
  const memory = heap();
  const { length } = query;
  const band = Math.min(measure.band ?? 0, length - 1);
  const queryAt = profile.workAt;
  const envelopeAt = queryAt + length;
  const workAt = queryAt + wholeBlocks(3 * length);
  // Taking this share of its sum off each window gives the profile's Euclidean distance along the diagonal.
  const centring = (1 - Math.sqrt(measure.levelWeight)) / length;
  const offset = centring * query.reduce((sum, sample) => sum + sample, 0);
  for (let row = 0; row < length; row++) {
    let lower = Infinity;
    let upper = -Infinity;
    for (let near = Math.max(0, row - band); near <= Math.min(length - 1, row + band); near++) {
      lower = Math.min(lower, query[near]);
      upper = Math.max(upper, query[near]);
    }
    memory[queryAt + row] = query[row] - offset;
    memory[envelopeAt + 2 * row] = lower - offset;
    memory[envelopeAt + 2 * row + 1] = upper - offset;
  }
  const start = nearestKernels().warpNearest(
    8 * profile.samplesAt,
    8 * profile.sumsAt,
    8 * profile.spreadsAt,
    profile.count,
    centring,
    8 * queryAt,
    length,
    band,
    length * known.distance ** 2,
    length * enough ** 2,
    8 * workAt,
  );
  return start < 0 ? known : { start, distance: Math.sqrt(memory[workAt] / length) };
}

/** Moves the profile's window on, and finds its nearest neighbour. The Euclidean one is the first bound for warping. */
export function nextNearest(profile: Profile, sample: number, measure: Measure): Match {
  const straight = profile.slide(sample, measure.levelWeight);
  return measure.band ? warpNearest(profile, profile.window, measure, straight) : straight;
}
