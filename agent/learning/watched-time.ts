import { type Milliseconds, SECOND } from '../../foundation/duration.ts';

/** A longer pause between readings, in polls, is an outage or a step of the clock. */
const LONGEST_PAUSE = 3;

export interface Watched {
  /** Time for which readings came. */
  watched: Milliseconds;
  /** The part of it in which the machine ran and its inputs were read. */
  running: Milliseconds;
}

/** Adds up the time that readings cover, live or stored. */
export class WatchedTime implements Watched {
  watched: Milliseconds = 0;
  running: Milliseconds = 0;
  starts = 0;
  readonly #longestPause: Milliseconds;
  #isRunning: boolean;
  #seenAt = Number.NaN;

  constructor(every: Milliseconds, isGated: boolean) {
    this.#longestPause = Math.max(SECOND, LONGEST_PAUSE * every);
    this.#isRunning = !isGated;
  }

  /** Takes what a pipeline takes. A resting machine is watched even if its inputs are missing. */
  see(time: number, values: Float64Array, gate: number): void {
    const hasGate = !Number.isNaN(gate);
    if (hasGate && gate !== 0 && !this.#isRunning) this.starts++;
    if (hasGate) this.#isRunning = gate !== 0;
    if (values.every(Number.isNaN) && (this.#isRunning || !hasGate)) return;
    const pause = time - this.#seenAt;
    this.#seenAt = time;
    if (!(pause > 0 && pause <= this.#longestPause)) return;
    this.watched += pause;
    if (this.#isRunning) this.running += pause;
  }

  set({ watched, running }: Watched): void {
    this.watched = watched;
    this.running = running;
  }
}
