import { z } from 'zod';
import { formatDuration, type Milliseconds } from '../../../foundation/duration.ts';
import { formatQuantity } from '../../../foundation/quantity.ts';
import { mean, quantile, sortedFinite } from '../../statistics.ts';
import type { Member } from './member.ts';
import { isAnalogue, type Profile } from './profile.ts';

const PACE_ROWS = 4;
const PACE_FACTOR = 2;
/** In median steps, so that noise, or a cycle's ordinary pace, is no runaway. */
const LEAST_PACE = 0.85;
const BLOCKS = 8;
/** A signal is regulated if the means of its blocks hold no more than this share of its variance. */
const MOST_SLOW_VARIANCE = 0.3;
const FEWEST_SWINGS = 8;
/** A noisier signal has no pace to speak of, and its level check is tight already. */
const LEAST_WANDER = 4;
const END_SHARE = 0.02;
/** The median follows the seasons, from readings within this many reaches of it. */
const FOLLOWED_REACH = 1.5;

/** Pace counts from this many reaches before the median, so that a runaway is seen before it is near the end. */
const LEAD_REACH = 0.5;
/** A runaway that scores this many thresholds is beyond doubt, and lasts until the signal stops heading out. */
const CERTAIN = 1.5;

const sideSchema = z.strictObject({
  /** From the median to this end of the range; negative for the low end. */
  reach: z.number(),
  /** The usual peak of `pressure`. */
  pace: z.number().positive(),
});
/** The range in which something keeps a signal, as pumps keep a well's level. */
export const regulationSchema = z.strictObject({
  median: z.number(),
  memoryRows: z.number().min(1),
  sides: z.array(sideSchema).length(2),
});
export type Regulation = z.infer<typeof regulationSchema>;

/** The slowest of the latest steps towards one end, counted in full from that end on, and less before it. */
function pressure(values: ArrayLike<number>, last: number, median: number, reach: number): number {
  const nearness = Math.min(1, ((values[last] - median) / reach + LEAD_REACH) / (1 + LEAD_REACH));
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
  return sides.every(({ reach }) => reach !== 0) ? { median, memoryRows: profile.memoryRows / 2, sides } : null;
}

export interface Trail {
  median: number;
  /** The latest readings, newest last. */
  readonly values: number[];
  /** The direction of a runaway that is beyond doubt: 1, -1, or 0 for none. */
  heading: number;
}

/** Finds a regulated signal that keeps its speed where it has always slowed. */
export function runawayCheck(
  regulations: readonly (Regulation | null)[],
  trails: Trail[],
  interval: Milliseconds,
  threshold: number,
): Member {
  const certain = CERTAIN * Math.max(1, threshold);
  const shares = new Float64Array(regulations.length).fill(NaN);
  return {
    shares,
    diagnosis: { name: 'runaway', origin: 'process', rows: PACE_ROWS - 1 },
    score(values, steps) {
      for (let input = 0; input < regulations.length; input++) {
        const regulation = regulations[input];
        if (!regulation) continue;
        const { median, values: trail } = trails[input];
        if (steps !== 1) trail.length = 0;
        if (trail.push(values[input]) > PACE_ROWS + 1) trail.shift();
        shares[input] = Number.isNaN(values[input]) ? NaN : 0;
        for (const { reach, pace } of regulation.sides) {
          const score = pressure(trail, trail.length - 1, median, reach) / (PACE_FACTOR * pace);
          const reaches = (values[input] - median) / reach;
          if (reaches > 0)
            trails[input].median += reaches < FOLLOWED_REACH ? (reaches * reach) / regulation.memoryRows : 0;
          // Healthy cycles reach half the limit. Squared, that stays clear of a threshold that a long history has lowered.
          shares[input] = Math.max(shares[input], score < 1 ? score ** 2 : score);
          if (score > certain) trails[input].heading = Math.sign(reach);
        }
        const isHeadingOut = trails[input].heading * (trail[PACE_ROWS] - trail[0]) > 0;
        if (isHeadingOut) shares[input] = Math.max(shares[input], certain);
        else trails[input].heading = 0;
      }
    },
    describe(input, { name, unit }) {
      const now = trails[input].values[PACE_ROWS];
      const change = now - trails[input].values[0];
      const motion = `${change > 0 ? 'risen' : 'fallen'} ${formatQuantity(Math.abs(change), unit)} in ${formatDuration(PACE_ROWS * interval)}`;
      return `${name} has ${motion} to ${formatQuantity(now, unit)}, where it usually slows or turns`;
    },
  };
}
