import type { Bytes } from '../../../foundation/byte-size.ts';
import { HOUR, type Milliseconds, SECOND } from '../../../foundation/duration.ts';

export const SMALLEST: Bytes = 1000;
export const LARGEST: Bytes = 250_000;
const FIRST: Bytes = 3000;
const MOST_GROWTH = 4;
/** A new event may find one message on the wire before it, so a message should take about this long. */
const TIME_ON_WIRE: Milliseconds = SECOND;
/** A slower answer than this is put down to the message's size, not to distance. */
const MOST_LATENCY: Milliseconds = 2 * SECOND;
/** A limit is tried again after this long, since someone may have raised it. */
const MEMORY: Milliseconds = HOUR;

/** Sizes telemetry messages to the link's speed and to what the far end takes. */
export class Pace {
  #bytes = FIRST;
  #latency = MOST_LATENCY;
  #largestTaken: Bytes = 0;
  #limit = Infinity;
  #limitedAt = 0;

  /** The size to aim for. */
  get bytes(): Bytes {
    return Math.min(this.#bytes, this.#currentLimit() * 0.8);
  }

  allows(bytes: Bytes): boolean {
    return bytes <= 2 * this.#bytes && bytes <= this.#currentLimit();
  }

  /** Nothing is known of a new connection's speed, and a retry should cost little. */
  restart(): void {
    this.#bytes = FIRST;
    this.#latency = MOST_LATENCY;
  }

  taken(bytes: Bytes, took: Milliseconds): void {
    this.#largestTaken = Math.max(this.#largestTaken, bytes);
    this.#latency = Math.min(this.#latency, took);
    const target = this.#latency + TIME_ON_WIRE;
    const fitting = Math.min(MOST_GROWTH * bytes, (bytes * target) / took);
    // A small message that went quickly is no reason to shrink.
    const next = took > target ? fitting : Math.max(this.#bytes, fitting);
    this.#bytes = Math.min(LARGEST, Math.max(SMALLEST, next));
  }

  tooLarge(bytes: Bytes): void {
    if (this.#largestTaken >= bytes) this.#largestTaken = 0;
    this.#limit = Math.max(this.#largestTaken, bytes / 2);
    this.#limitedAt = performance.now();
  }

  /** Whether size could explain why the far end hung up on a message. */
  suspects(bytes: Bytes): boolean {
    return bytes > Math.max(SMALLEST, this.#largestTaken);
  }

  #currentLimit(): Bytes {
    return performance.now() - this.#limitedAt > MEMORY ? Infinity : this.#limit;
  }
}
