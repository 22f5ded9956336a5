import type { Diagnosis } from './detector.ts';

/** A process gathers speed. A move this many times the recent pace is a leap, which has no such run-up. */
const LEAP_FACTOR = 3;
/** The recent pace is the largest move, and fades by this share with each further one. */
const FADE = 1 / 32;
/** Moves to be seen before the pace means anything. */
const WARM_MOVES = 4;
/** A leap explains an alarm for this many rows. */
const LEAP_ROWS = 12;
/** A leap that is undone within this many rows was a spike. */
export const SPIKE_ROWS = 3;
/** So many equal readings from a sensor that seldom repeats itself are no chance. */
const DEAD_REPEATS = 2;
const SELDOM = 0.1;
/** Rows in one direction that make a runaway. */
const RUN_ROWS = 3;

/** How a signal got to where it is: enough to name a fault, whichever detector found it. */
export interface Course {
  value: number;
  pace: number;
  moves: number;
  repeats: number;
  /** The share of recent moves that came after a repeated reading. */
  repeatShare: number;
  /** Rows in one direction, negative for down. */
  run: number;
  leapFrom: number;
  leapSize: number;
  /** Rows since the latest leap, and how many of them passed before it was undone. */
  leapAge: number;
  undoneAfter: number;
}

export function newCourse(): Course {
  const leap = { leapFrom: 0, leapSize: 0, leapAge: Infinity, undoneAfter: Infinity };
  return { value: NaN, pace: 0, moves: 0, repeats: 0, repeatShare: 0, run: 0, ...leap };
}

/** Takes a good reading, `steps` intervals after the previous one. */
export function extend(course: Course, value: number, steps: number): void {
  const previous = course.value;
  const change = value - previous || 0;
  course.value = value;
  course.leapAge++;
  if (value === previous) {
    course.repeats++;
    return;
  }
  course.repeatShare += FADE * (Math.min(1, course.repeats) - course.repeatShare);
  course.repeats = 0;
  course.run = change * course.run > 0 ? course.run + Math.sign(change) : Math.sign(change);
  const speed = Math.abs(change) / steps;
  const isAway = course.leapAge <= LEAP_ROWS && course.undoneAfter === Infinity;
  if (isAway && (value - course.leapFrom) / course.leapSize < 0.5 && speed > Math.abs(course.leapSize) / 4) {
    course.undoneAfter = course.leapAge;
  } else if (isAway && course.leapAge === 1 && change / course.leapSize > 0.5) {
    // It goes on as fast, so that was the start of a real move.
    course.leapAge = Infinity;
    course.pace = speed;
  } else if (course.moves >= WARM_MOVES && speed > LEAP_FACTOR * course.pace) {
    Object.assign(course, { leapFrom: previous, leapSize: change, leapAge: 0, undoneAfter: Infinity });
  } else {
    course.pace = Math.max(speed, (1 - FADE) * course.pace);
  }
  course.moves++;
}

/** Names the fault of a signal that is known to have one. `isStuck` if a test has found that it no longer moves. */
export function diagnoseCourse(course: Course, isStuck = false): Diagnosis {
  const { value, repeats, leapAge, undoneAfter, run } = course;
  const standsWhereItLeapt = leapAge === repeats;
  const isDead = isStuck || (repeats >= DEAD_REPEATS && course.repeatShare < SELDOM);
  if ((isDead || standsWhereItLeapt) && value === 0) return { name: 'dropout', origin: 'sensor', rows: repeats };
  if (isDead && standsWhereItLeapt) return { name: 'dropout', origin: 'sensor', rows: repeats };
  // The first of the equal readings was still a true one.
  if (isDead) return { name: 'frozen', origin: 'sensor', rows: Math.max(0, repeats - 1) };
  if (leapAge <= LEAP_ROWS) {
    const name = undoneAfter <= SPIKE_ROWS ? 'spike' : 'step';
    return { name, origin: 'sensor', rows: leapAge, mayBeSpike: name === 'step' && leapAge < SPIKE_ROWS };
  }
  if (Math.abs(run) >= RUN_ROWS) return { name: 'runaway', origin: 'process', rows: RUN_ROWS };
  return { name: 'unusual shape', origin: 'process' };
}

/** Instruments fail one at a time: a leap that another input made too, and not to zero, is the process's. */
export function leaptTogether(course: Course, other: Course): boolean {
  return (
    other !== course &&
    other.value !== 0 &&
    course.leapAge <= LEAP_ROWS &&
    Math.abs(other.leapAge - course.leapAge) <= 1
  );
}
