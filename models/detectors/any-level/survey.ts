import { DAY, HOUR, type Milliseconds } from '../../../foundation/duration.ts';
import { median } from '../../statistics.ts';
import { type CycleScale, cycleScaleOf, type Readings } from '../pump-cycle/scale.ts';
import { newCycleState, stopOffset, watchCycle, weakestTurn } from '../pump-cycle/watch.ts';
import { type Habits, learnHabits } from '../sensor-check/habits.ts';
import { type Prior, SCALED_HABITS } from './prior.ts';

const LEAST_READINGS = 48;
const TRY_EVERY = 12;
const SHORTEST: Milliseconds = 2 * HOUR;
/** A level that shows no clean cycles in this long is taken to have none. */
const LONGEST: Milliseconds = DAY;
/** This many equal readings in a row are a stuck meter, and are left out. */
const STUCK_READINGS = 8;
/** The first cycles must pass the limits by this factor, to be taken for healthy. */
const CLEAN_MARGIN = 1.15;

export interface Survey {
  readonly values: number[];
  readonly steps: number[];
  /** The value of a stuck meter, while it stays so. */
  stuckAt: number;
}

/** What a station's first hours tell of it. It never changes, so no later fault can become the normal. */
export interface Station {
  /** The usual rows from one reading to the next. */
  readonly stride: number;
  readonly habits: Habits;
  /** Absent if it has no cycles that the readings can follow. */
  readonly cycle?: CycleScale;
}

export function newSurvey(): Survey {
  return { values: [], steps: [], stuckAt: NaN };
}

/** Takes a reading, and returns the station once it is known. */
export function survey(
  state: Survey,
  value: number,
  step: number,
  prior: Prior,
  interval: Milliseconds,
): Station | undefined {
  if (value === state.stuckAt) return undefined;
  const { values, steps } = state;
  steps.push(Number.isNaN(state.stuckAt) ? step : Infinity);
  values.push(value);
  state.stuckAt = NaN;
  if (values.length >= STUCK_READINGS && values.slice(-STUCK_READINGS).every((each) => each === value)) {
    values.length -= STUCK_READINGS;
    steps.length -= STUCK_READINGS;
    state.stuckAt = value;
    return undefined;
  }
  if (values.length < LEAST_READINGS || values.length % TRY_EVERY !== 0) return undefined;

  const stride = median(steps) || 1;
  // The later half too, in case the first hours held a fault.
  for (const from of [0, values.length >> 1]) {
    const readings = { values: values.slice(from), steps: steps.slice(from) };
    const count = readings.values.length;
    if (count < LEAST_READINGS || count * stride * interval < SHORTEST) break;
    const cycle = cycleScaleOf(readings, stride);
    if (cycle && isClean(readings, cycle, prior)) return { stride, habits: habitsOf(readings, stride, prior), cycle };
  }
  if (values.length * stride * interval < LONGEST) return undefined;
  // A level that is held steady has not shown how fast a storm can move it.
  const habits = habitsOf(state, stride, prior);
  for (const peak of [habits.drift, habits.spread]) peak.level = Math.max(peak.level, habits.high - habits.low);
  return { stride, habits };
}

function isClean({ values, steps }: Readings, cycle: CycleScale, prior: Prior): boolean {
  const state = newCycleState();
  return values.every((value, index) => {
    watchCycle(state, cycle, value, steps[index]);
    return weakestTurn(state) > CLEAN_MARGIN * prior.leastTurn && CLEAN_MARGIN * stopOffset(state) < prior.mostOffset;
  });
}

/** Steps as a sensor check at the station's own pace counts them. */
export function stridesIn(steps: number, stride: number): number {
  return Math.max(1, Math.round(steps / stride));
}

export function habitsSeenIn({ values, steps }: Readings, stride: number): Habits {
  const strides = Float32Array.from(steps, (step) => stridesIn(step, stride));
  return learnHabits({ values: Float64Array.from(values), steps: strides, longestAbsence: 0 });
}

function habitsOf(readings: Readings, stride: number, prior: Prior): Habits {
  const habits = habitsSeenIn(readings, stride);
  for (const name of SCALED_HABITS) habits[name].level *= prior.margins[name];
  habits.repeats.level = Math.max(habits.repeats.level, prior.repeats);
  // A well is as still as its meter's noise when it spills, or when a pump just matches the inflow.
  habits.stillness.level = 1 / habits.resolution;
  // A block that never closes keeps each level where it is.
  for (const name of [...SCALED_HABITS, 'repeats', 'stillness'] as const)
    habits[name].blockRows = Number.MAX_SAFE_INTEGER;
  return habits;
}
