import { DAY, type Milliseconds, SECOND } from '../foundation/duration.ts';

export type Cancel = () => void;

export interface Clock {
  /** Only the system's clock can be wrong. */
  readonly isSystem?: boolean;
  /** Whole milliseconds that start at the wall time and never step. */
  steady(): number;
  /** The wall time of a steady time: the same number until the wall clock is stepped. */
  wall(steady: number): number;
  /** Calls back once `steady()` has reached the given time, never before it. */
  at(steady: number, callback: () => void): Cancel;
}

/** NTP slews the monotonic clock too, so a larger difference from the wall clock is a step. */
const LEAST_STEP: Milliseconds = SECOND;
/** A stall between reading the two clocks would pass for a step. */
const LONGEST_LOOK: Milliseconds = 100;

export function systemClock(): Clock {
  const ticking = fastClock(Date.now(), 1);
  let stepped = 0;
  let isHeld = false;
  const release = (): void => {
    isHeld = false;
  };

  /** Looks once in a run of code, so that a frame's time and its mark come from the same side of a step. */
  function lookForStep(): void {
    isHeld = true;
    queueMicrotask(release);
    const before = ticking.steady();
    const difference = Date.now() - before;
    const hasStalled = ticking.steady() - before > LONGEST_LOOK;
    if (!hasStalled && Math.abs(difference - stepped) > LEAST_STEP) stepped = difference;
  }

  return {
    ...ticking,
    isSystem: true,
    wall(steady) {
      if (!isHeld) lookForStep();
      return steady + stepped;
    },
  };
}

interface Appointment {
  readonly calls: Set<() => void>;
  timer: NodeJS.Timeout;
}

/** Starts at `start` and runs `speed` times as fast as real time. */
export function fastClock(start: number, speed: number): Clock {
  const origin = performance.now();
  const steady = (): number => start + Math.floor((performance.now() - origin) * speed);
  /** By due time. Devices with one interval share a timer, and so wake the process once. */
  const appointments = new Map<number, Appointment>();

  function appoint(due: number): Appointment {
    // Timers can fire a millisecond early, and overflow past 24 days.
    const wait = (): NodeJS.Timeout => setTimeout(wake, Math.min(DAY, Math.max(0, (due - steady()) / speed)));
    const wake = (): void => {
      if (steady() < due) appointment.timer = wait();
      else {
        appointments.delete(due);
        for (const call of appointment.calls) call();
      }
    };
    const appointment: Appointment = { calls: new Set(), timer: wait() };
    appointments.set(due, appointment);
    return appointment;
  }

  return {
    steady,
    wall: (time) => time,
    at(due, callback) {
      const appointment = appointments.get(due) ?? appoint(due);
      const call = (): void => callback();
      appointment.calls.add(call);
      return () => {
        appointment.calls.delete(call);
        if (appointment.calls.size > 0 || appointments.get(due) !== appointment) return;
        clearTimeout(appointment.timer);
        appointments.delete(due);
      };
    },
  };
}
