import { DAY, type Milliseconds, SECOND } from '../foundation/duration.ts';

export type Cancel = () => void;

export interface Clock {
  /** Whole milliseconds that start at the wall time and never step. */
  steady(): number;
  /** The wall time of a steady time: the same number until the wall clock is stepped. */
  wall(steady: number): number;
  /** Calls back once `steady()` has reached the given time, never before it. */
  at(steady: number, callback: () => void): Cancel;
}

/** NTP slews the monotonic clock too, so a larger difference from the wall clock is a step. */
const LEAST_STEP: Milliseconds = SECOND;

export function systemClock(): Clock {
  const ticking = fastClock(Date.now(), 1);
  let stepped = 0;
  return {
    ...ticking,
    wall(steady) {
      const difference = Date.now() - ticking.steady();
      if (Math.abs(difference - stepped) > LEAST_STEP) stepped = difference;
      return steady + stepped;
    },
  };
}

/** Starts at `start` and runs `speed` times as fast as real time. */
export function fastClock(start: number, speed: number): Clock {
  const origin = performance.now();
  const steady = (): number => start + Math.floor((performance.now() - origin) * speed);
  return {
    steady,
    wall: (time) => time,
    at(due, callback) {
      // Timers can fire a millisecond early, and overflow past 24 days.
      const wait = (): NodeJS.Timeout => setTimeout(wake, Math.min(DAY, Math.max(0, (due - steady()) / speed)));
      const wake = (): void => {
        if (steady() >= due) callback();
        else timer = wait();
      };
      let timer = wait();
      return () => clearTimeout(timer);
    },
  };
}
