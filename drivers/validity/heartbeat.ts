import { formatDuration, type Milliseconds } from '../../foundation/duration.ts';
import { Quality, type Reading } from '../frame.ts';

export interface Heartbeat {
  readonly name: string;
  readonly index: number;
  readonly within: Milliseconds;
}

/**
 * A stopped PLC goes on answering with its last values. They are trusted only while the heartbeat is known to have
 * changed recently, so neither a restart of the agent nor a gap in the link gives a frozen device new credit.
 */
export class HeartbeatWatch {
  readonly #heartbeat: Heartbeat;
  readonly #problem: string;
  #firstPoll?: number;
  #last?: { value: number; time: number };
  /** The latest change happened after this: the last time that the value before it was seen. */
  #changedAfter = Number.NEGATIVE_INFINITY;

  constructor(heartbeat: Heartbeat) {
    this.#heartbeat = heartbeat;
    this.#problem = `its heartbeat "${heartbeat.name}" has not been seen to change for ${formatDuration(heartbeat.within)}`;
  }

  apply(reading: Reading, now: number): Reading {
    const { index, within } = this.#heartbeat;
    this.#firstPoll ??= now;
    if (reading.quality[index] === Quality.good) {
      const value = reading.values[index];
      if (this.#last && this.#last.value !== value) this.#changedAfter = this.#last.time;
      this.#last = { value, time: now };
    }
    if (now - this.#changedAfter <= within) return reading;

    const quality = reading.quality.map((code, at) => (code === Quality.good && at !== index ? Quality.stale : code));
    const values = reading.values.map((value, at) => (at === index ? value : Number.NaN));
    // Waiting for the first beat is no fault.
    const isOverdue = now - this.#firstPoll > within;
    return { values, quality, problem: reading.problem ?? (isOverdue ? this.#problem : undefined) };
  }
}
