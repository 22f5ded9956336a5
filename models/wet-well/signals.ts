import type { Milliseconds } from '../../foundation/duration.ts';

/** An input's latest value, for as long as it can stand in for the next. */
export class HeldValue {
  /** Halfway between the two readings that last differed. */
  changedAt = Number.NaN;
  readonly #lifetime: Milliseconds;
  #value = Number.NaN;
  #time = -Infinity;
  #earlier = Number.NaN;

  constructor(lifetime: Milliseconds) {
    this.#lifetime = lifetime;
  }

  see(time: number, value: number): void {
    this.#earlier = this.before(time);
    if (value !== this.#earlier) this.changedAt = Number.isNaN(this.#earlier) ? time : (time + this.#time) / 2;
    this.#value = value;
    this.#time = time;
  }

  /** Ignores a reading of the same millisecond, so that the order of frames within one changes nothing. */
  before(time: number): number {
    if (time === this.#time) return this.#earlier;
    return time - this.#time <= this.#lifetime ? this.#value : Number.NaN;
  }
}

/** Tells how long something has been true without a break. */
export class Spell {
  #since = Number.NaN;

  /** -1 while it is false. */
  length(time: number, isTrue: boolean): Milliseconds {
    if (!isTrue) this.#since = Number.NaN;
    else if (Number.isNaN(this.#since)) this.#since = time;
    return isTrue ? time - this.#since : -1;
  }
}

export function keepLast(values: number[], value: number, most: number): void {
  values.push(value);
  if (values.length > most) values.shift();
}
