import type { Milliseconds } from '../../foundation/duration.ts';

export interface Timers {
  now(): Milliseconds;
  /** Calls back once `now()` has reached `time`, never from within this call. `isExact` asks for no lateness. */
  at(time: Milliseconds, callback: () => void, isExact?: boolean): void;
}

/** Up to a millisecond late. They keep no process alive, and follow a test's fake timers. */
export const systemTimers: Timers = {
  now: () => performance.now(),
  at(time, callback) {
    const wake = (): void => (performance.now() >= time ? callback() : systemTimers.at(time, callback));
    setTimeout(wake, Math.max(0, Math.ceil(time - performance.now()))).unref();
  },
};

const TIMER_SLACK: Milliseconds = 2;

/** A millisecond is a whole character at 9,600 baud, so an exact wait ends by spinning the event loop. */
export const preciseTimers: Timers = {
  now: systemTimers.now,
  at(time, callback, isExact) {
    const spin = (): void => void (performance.now() >= time ? callback() : setImmediate(spin));
    if (!isExact) systemTimers.at(time, callback);
    else if (time - performance.now() > TIMER_SLACK) systemTimers.at(time - TIMER_SLACK, spin);
    else setImmediate(spin);
  },
};

/** Time that moves only when it is told to. */
export class VirtualTimers implements Timers {
  #now: Milliseconds = 0;
  /** By time, and then in the order of their making. */
  readonly #waiting: { readonly time: Milliseconds; readonly callback: () => void }[] = [];

  now(): Milliseconds {
    return this.#now;
  }

  /** Returns a function that cancels the call. */
  at(time: Milliseconds, callback: () => void): () => void {
    const timer = { time: Math.max(time, this.#now), callback };
    this.#waiting.splice(this.#waiting.findLastIndex((other) => other.time <= timer.time) + 1, 0, timer);
    return () => {
      const index = this.#waiting.indexOf(timer);
      if (index >= 0) this.#waiting.splice(index, 1);
    };
  }

  /** Jumps to the next timer and runs it. False when there is none. */
  step(): boolean {
    const timer = this.#waiting.shift();
    if (!timer) return false;
    this.#now = timer.time;
    timer.callback();
    return true;
  }

  advance(span: Milliseconds): void {
    const end = this.#now + span;
    while (this.#waiting.length > 0 && this.#waiting[0].time <= end) this.step();
    this.#now = end;
  }
}
