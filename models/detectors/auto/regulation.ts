import { z } from 'zod';
import { mean, quantile, sortedFinite } from '../../statistics.ts';
import { isAnalogue, type Profile } from './profile.ts';

export const PACE_ROWS = 4;
/** A turn is judged from as many steps before it as after. */
export const TURN_ROWS = 2 * PACE_ROWS;
/** In median steps, so that noise, or a cycle's ordinary pace, is no runaway. */
const LEAST_PACE = 0.85;
const LEAST_TURN = 0.5;
const BLOCKS = 8;
/** A signal is regulated if the means of its blocks hold no more than this share of its variance. */
const MOST_SLOW_VARIANCE = 0.3;
const FEWEST_SWINGS = 8;
/** A noisier signal has no pace to speak of, and its level check is tight already. */
const LEAST_WANDER = 4;
const END_SHARE = 0.02;

/** Pace counts from this many reaches before the median, so that a runaway is seen before it is near the end. */
const PACE_LEAD = 0.5;
/** Healthy turns come at the other end, where a pump stops, so a turn counts from further back. */
const TURN_LEAD = 2;

const sideSchema = z.strictObject({
  /** From the median to this end of the range; negative for the low end. */
  reach: z.number(),
  /** The usual peak of `pressure`. */
  pace: z.number().positive(),
  /** The usual peak of `turning`. Without it, turns are not judged. */
  turn: z.number().positive().optional(),
});
/** The range in which something keeps a signal, as pumps keep a well's level. */
export const regulationSchema = z.strictObject({
  median: z.number(),
  memoryRows: z.number().min(1),
  sides: z.array(sideSchema).length(2),
});
export type Regulation = z.infer<typeof regulationSchema>;

/** 1 from one end of the range on, falling to 0 at `lead` reaches before the median. */
function nearness(value: number, median: number, reach: number, lead: number): number {
  return Math.min(1, ((value - median) / reach + lead) / (1 + lead));
}

/** Of the latest steps in this direction; 0 or NaN unless all went that way. */
function slowestStep(values: ArrayLike<number>, last: number, direction: number): number {
  let slowest = Number.MAX_VALUE;
  for (let row = last - PACE_ROWS + 1; row <= last; row++) {
    slowest = Math.min(slowest, direction * (values[row] - values[row - 1]));
  }
  return Math.max(0, slowest);
}

/** The slowest of the latest steps towards one end, counted in full from that end on, and less before it. */
export function pressure(values: ArrayLike<number>, last: number, median: number, reach: number): number {
  const weight = nearness(values[last], median, reach, PACE_LEAD);
  if (!(weight > 0) || last < PACE_ROWS) return 0;
  return weight * slowestStep(values, last, Math.sign(reach)) || 0;
}

/**
 * The pace towards one end that was gained at once, `PACE_ROWS` ago, and has been kept, as when a pump trips. It shows
 * a runaway that starts from a fall, and so is no faster than a healthy rise.
 */
export function turning(values: ArrayLike<number>, last: number, median: number, reach: number): number {
  if (last < TURN_ROWS) return 0;
  const direction = Math.sign(reach);
  const slowest = slowestStep(values, last, direction);
  if (!(slowest > 0)) return 0;
  const corner = last - PACE_ROWS;
  let bends = 0;
  for (let row = last - TURN_ROWS + 1; row < last; row++) {
    if (row !== corner) bends += Math.abs(values[row + 1] - 2 * values[row] + values[row - 1]);
  }
  const earlierStep = direction * (values[corner] - values[corner - 1]);
  // A corner counts only as far as it is sharper than all the bends around it, so that noise makes none.
  const gain = slowest - earlierStep - bends;
  const weight = nearness(values[corner], median, reach, TURN_LEAD);
  return gain > 0 && weight > 0 ? gain * weight : 0;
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
  const medianStep = quantile(steps, 0.5);
  const sides = [END_SHARE, 1 - END_SHARE].map((share) => {
    const reach = quantile(sorted, share) - median;
    const usualPeak = (measure: typeof pressure, leastSteps: number): number => {
      const peaks = blocks.map((block) =>
        block.reduce((peak, _, row) => Math.max(peak, measure(block, row, median, reach)), 0),
      );
      return Math.max(quantile(sortedFinite(peaks), 0.75), leastSteps * medianStep, resolution);
    };
    return { reach, pace: usualPeak(pressure, LEAST_PACE), turn: usualPeak(turning, LEAST_TURN) };
  });
  return sides.every(({ reach }) => reach !== 0) ? { median, memoryRows: profile.memoryRows / 2, sides } : null;
}
