import { z } from 'zod';
import { countOf, quantile, resolutionOfSorted, sortedFinite } from '../../statistics.ts';
import type { Series } from '../per-input.ts';
import { admitRoutine, newUsualPeak, observe, usualPeakSchema } from '../usual-peak.ts';
import { type Motion, move, newMotion } from './motion.ts';

const USUAL_SHARE = 0.75;
/** This share of the training readings at each end may be faults. */
const WILD_SHARE = 0.02;
/** A value is a resting place if the signal stood at it this long on this many occasions. */
const REST_ROWS = 3;
const REST_VISITS = 2;
/** A sensor that shows its median in this share of its readings is too coarse to see its signal move. */
const COARSE_SHARE = 0.25;
/** Within this share of the range of a resting place, a signal is at it. */
const NEAR_REST = 0.05;

/** How a healthy sensor behaves. Training starts it, and it goes on following the signal. */
export const habitsSchema = z.strictObject({
  resolution: z.number().positive(),
  low: z.number(),
  high: z.number(),
  /** Values at which it may lie flat for ever: a stopped pump's current, a dry channel's level. */
  rests: z.array(z.number()).max(4),
  longestAbsence: z.int().nonnegative(),
  jump: usualPeakSchema,
  drift: usualPeakSchema,
  repeats: usualPeakSchema,
  spread: usualPeakSchema,
  /** The inverse of the spread, so that its peak is the signal at its quietest. */
  stillness: usualPeakSchema,
});

export type Habits = z.infer<typeof habitsSchema>;

export function stillnessOf(habits: Habits, motion: Motion): number {
  return 1 / (motion.spread + habits.resolution);
}

export function follow(habits: Habits, motion: Motion, alarmed = false): void {
  observe(habits.jump, motion.jump, alarmed);
  observe(habits.drift, motion.drift, alarmed);
  observe(habits.repeats, motion.repeats, alarmed);
  observe(habits.spread, motion.spread, alarmed);
  observe(habits.stillness, stillnessOf(habits, motion), alarmed);
}

/** Only zero, the ends of the range and a coarse sensor's median count: one that stands anywhere else is stuck. */
function restsOf(values: Float64Array, low: number, median: number, high: number): number[] {
  if (low === high) return [low];
  const isCoarse = countOf(values, (value) => value === median) >= COARSE_SHARE * values.length;
  return [...new Set([0, low, high, isCoarse ? median : low])].filter((candidate) => {
    let visits = 0;
    let rows = 0;
    for (const value of values) {
      rows = value === candidate ? rows + 1 : 0;
      if (rows === REST_ROWS) visits++;
    }
    return visits >= REST_VISITS;
  });
}

export function learnHabits({ values, steps, longestAbsence }: Series): Habits {
  const sorted = sortedFinite(values);
  const low = quantile(sorted, WILD_SHARE) || 0;
  const high = quantile(sorted, 1 - WILD_SHARE) || 0;
  const rests = restsOf(values, low, quantile(sorted, 0.5), high);
  const activeRows = countOf(values, (value) => !rests.includes(value));
  const habits: Habits = {
    resolution: resolutionOfSorted(sorted),
    low,
    high,
    rests,
    longestAbsence,
    jump: newUsualPeak(activeRows, USUAL_SHARE),
    drift: newUsualPeak(activeRows, USUAL_SHARE),
    repeats: newUsualPeak(activeRows, USUAL_SHARE),
    spread: newUsualPeak(activeRows, USUAL_SHARE),
    stillness: newUsualPeak(activeRows, USUAL_SHARE),
  };
  const motion = newMotion();
  values.forEach((value, row) => {
    move(motion, value, steps[row]);
    if (!isResting(habits, motion)) follow(habits, motion);
  });
  for (const peak of [habits.jump, habits.drift, habits.spread]) admitRoutine(peak);
  return habits;
}

/** The spread of a stretch that is partly at rest tells how long the rest was, and nothing of the sensor. */
export function touchesRest({ rests, low, high }: Habits, { values }: Motion): boolean {
  const nearness = NEAR_REST * (high - low);
  for (const rest of rests) for (const value of values) if (Math.abs(value - rest) <= nearness) return true;
  return false;
}

export function isResting(habits: Habits, motion: Motion): boolean {
  return motion.repeats > 0 && habits.rests.includes(motion.values[motion.values.length - 1]);
}
