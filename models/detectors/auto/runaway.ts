import { z } from 'zod';
import { formatDuration, type Milliseconds } from '../../../foundation/duration.ts';
import { formatQuantity } from '../../../foundation/quantity.ts';
import { mean, quantile, sortedFinite } from '../../statistics.ts';
import type { Member } from './member.ts';
import { isAnalogue, type Profile } from './profile.ts';

const PACE_ROWS = 4;
const PACE_FACTOR = 2;
/** In median steps. A season moves a cycle past the ends of its range, and its ordinary pace must pass there too. */
const LEAST_PACE = 1.1;
const BLOCKS = 8;
/** A signal is regulated if the means of its blocks hold no more than this share of its variance. */
const MOST_SLOW_VARIANCE = 0.3;
const FEWEST_SWINGS = 8;
/** A noisier signal has no pace to speak of, and its level check is tight already. */
const LEAST_WANDER = 4;
const END_SHARE = 0.02;

const sideSchema = z.strictObject({
  /** From the median to this end of the range; negative for the low end. */
  reach: z.number(),
  /** The usual peak of `pressure`. */
  pace: z.number().positive(),
});
/** The range in which something keeps a signal, as pumps keep a well's level. */
export const regulationSchema = z.strictObject({ median: z.number(), sides: z.array(sideSchema).length(2) });
export type Regulation = z.infer<typeof regulationSchema>;

/** The slowest of the latest steps towards one end, counted in full from that end on, and not at all at the median. */
function pressure(values: ArrayLike<number>, last: number, median: number, reach: number): number {
  const nearness = Math.min(1, (values[last] - median) / reach);
  if (!(nearness > 0) || last < PACE_ROWS) return 0;
  let slowest = Number.MAX_VALUE;
  for (let row = last - PACE_ROWS + 1; row <= last; row++) {
    slowest = Math.min(slowest, Math.sign(reach) * (values[row] - values[row - 1]));
  }
  return slowest > 0 ? slowest * nearness : 0;
}

export function learnRegulation(profile: Profile): Regulation | null {
  const { tame, spread, wander, swings, resolution } = profile;
  if (!isAnalogue(profile) || wander < LEAST_WANDER || swings < FEWEST_SWINGS) return null;
  const length = Math.floor(tame.length / BLOCKS);
  const blocks = Array.from({ length: BLOCKS }, (_, block) => tame.subarray(block * length, (block + 1) * length));
  const slowSquares = Float64Array.from(blocks, (block) => (mean(sortedFinite(block)) - profile.mean) ** 2);
  if (!(mean(slowSquares) <= MOST_SLOW_VARIANCE * spread ** 2)) return null;
  const sorted = sortedFinite(tame);
  const median = quantile(sorted, 0.5);
  const steps = sortedFinite(tame.map((value, row) => Math.abs(value - tame[row - 1])));
  const leastPace = Math.max(LEAST_PACE * quantile(steps, 0.5), resolution);
  const sides = [END_SHARE, 1 - END_SHARE].map((share) => {
    const reach = quantile(sorted, share) - median;
    const peaks = blocks.map((block) =>
      block.reduce((peak, _, row) => Math.max(peak, pressure(block, row, median, reach)), 0),
    );
    return { reach, pace: Math.max(quantile(sortedFinite(peaks), 0.75), leastPace) };
  });
  return sides.every(({ reach }) => reach !== 0) ? { median, sides } : null;
}

/** Finds a regulated signal that keeps its speed where it has always slowed. `trails` hold the latest readings. */
export function runawayCheck(
  regulations: readonly (Regulation | null)[],
  trails: number[][],
  interval: Milliseconds,
): Member {
  const shares = new Float64Array(regulations.length).fill(NaN);
  return {
    shares,
    score(values, steps) {
      for (let input = 0; input < regulations.length; input++) {
        const regulation = regulations[input];
        if (!regulation) continue;
        const trail = trails[input];
        if (steps !== 1) trail.length = 0;
        if (trail.push(values[input]) > PACE_ROWS + 1) trail.shift();
        shares[input] = Number.isNaN(values[input]) ? NaN : 0;
        for (const { reach, pace } of regulation.sides) {
          const score = pressure(trail, trail.length - 1, regulation.median, reach) / (PACE_FACTOR * pace);
          shares[input] = Math.max(shares[input], score);
        }
      }
    },
    describe(input, { name, unit }) {
      const now = trails[input][PACE_ROWS];
      const change = now - trails[input][0];
      const motion = `${change > 0 ? 'risen' : 'fallen'} ${formatQuantity(Math.abs(change), unit)} in ${formatDuration(PACE_ROWS * interval)}`;
      return `${name} has ${motion} to ${formatQuantity(now, unit)}, where it usually slows or turns (runaway)`;
    },
  };
}
