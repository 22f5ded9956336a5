import { z } from 'zod';
import { quantile, resolutionOf, sortedFinite } from '../../statistics.ts';
import type { Series } from '../per-input.ts';
import { admitRoutine, newUsualPeak, observe, usualPeakSchema } from '../usual-peak.ts';
import { type Motion, move, newMotion } from './motion.ts';

const USUAL_SHARE = 0.75;
/** This share of the training readings at each end may be faults. */
const WILD_SHARE = 0.02;
/** A value is a resting place if the signal stood at it this long on this many occasions. */
const REST_ROWS = 3;
const REST_VISITS = 2;

/** How a healthy sensor behaves. Training starts it, and it goes on following the signal. */
export const habitsSchema = z.strictObject({
  resolution: z.number().positive(),
  low: z.number(),
  high: z.number(),
  /** Values at which it may lie flat for ever: a stopped pump's current, a dry channel's level. */
  rests: z.array(z.number()).max(3),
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

/** Only zero and the ends of the range count: a sensor that stands anywhere else is coarse or stuck. */
function restsOf(values: readonly number[], low: number, high: number): number[] {
  if (low === high) return [low];
  return [...new Set([0, low, high])].filter((candidate) => {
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
  const rests = restsOf(values, low, high);
  const activeRows = values.filter((value) => !rests.includes(value)).length;
  const habits: Habits = {
    resolution: resolutionOf(values),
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

export function isResting(habits: Habits, motion: Motion): boolean {
  return motion.repeats > 0 && habits.rests.includes(motion.values[motion.values.length - 1]);
}
