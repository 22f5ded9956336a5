import { formatDuration, type Milliseconds } from '../../foundation/duration.ts';
import { Quality, type Reading } from '../frame.ts';
import { explainGaps, missingReading, type Sink } from './format.ts';
import type { SerialLine } from './line.ts';

/** Holds each point's newest value until one poll takes it. */
export class Inbox implements Sink {
  /** Whether a point came twice since the last `take`. */
  hasRepeat = false;
  #reading: Reading;
  #damage: string | undefined;
  readonly #arrivals: Float64Array;

  constructor(pointCount: number) {
    this.#reading = missingReading(pointCount, Quality.timeout);
    this.#arrivals = new Float64Array(pointCount);
  }

  readonly onMessage = ({ values, quality }: Reading): void => {
    const now = performance.now();
    for (let index = 0; index < values.length; index++) {
      if (quality[index] === Quality.timeout) continue;
      this.hasRepeat ||= this.#reading.quality[index] !== Quality.timeout;
      this.#reading.values[index] = values[index];
      this.#reading.quality[index] = quality[index];
      this.#arrivals[index] = now;
    }
  };

  readonly onDamage = (reason: string): void => {
    this.#damage = reason;
  };

  readonly isFull = (): boolean => !this.#reading.quality.includes(Quality.timeout);

  forgetOlderThan(age: Milliseconds): void {
    const oldest = performance.now() - age;
    for (const [index, arrival] of this.#arrivals.entries()) {
      if (arrival >= oldest) continue;
      this.#reading.values[index] = Number.NaN;
      this.#reading.quality[index] = Quality.timeout;
    }
  }

  /** Empties the inbox, after a wait of `timeout`. */
  take(line: SerialLine, timeout: Milliseconds): Reading {
    const reading = this.#reading;
    const damage = this.#damage;
    this.#reading = missingReading(reading.values.length, Quality.timeout);
    this.#damage = undefined;
    this.hasRepeat = false;
    if (!line.isOpen) return explainGaps(reading, Quality['no-link'], line.problem);
    if (damage) return explainGaps(reading, Quality['bad-reply'], damage);
    return explainGaps(reading, Quality.timeout, `no message came within ${formatDuration(timeout)}`);
  }
}
