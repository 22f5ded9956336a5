import type { Milliseconds } from '../../foundation/duration.ts';
import { Quality, type Reading } from '../frame.ts';

const MISSES_BEFORE_REST = 2;
/** A silent device then holds the wire for under a tenth of the time. */
const REST_PER_ATTEMPT = 12;

/** Leaves a silent device unasked for a while, when it has neighbours that wait for the wire. */
export class Rest {
  #misses = 0;
  #until = 0;
  #last: Reading | undefined;

  /** What to report without asking, while the device rests. */
  get reading(): Reading | undefined {
    const last = this.#last;
    if (!last || performance.now() >= this.#until) return undefined;
    return { values: last.values.slice(), quality: last.quality.slice(), problem: last.problem };
  }

  /** `cost` is how long an unanswered attempt holds the wire. */
  note(reading: Reading, cost: Milliseconds): void {
    this.#misses = reading.quality.every((code) => code === Quality.timeout) ? this.#misses + 1 : 0;
    if (this.#misses < MISSES_BEFORE_REST) return;
    this.#last = reading;
    this.#until = performance.now() + REST_PER_ATTEMPT * cost;
  }
}
