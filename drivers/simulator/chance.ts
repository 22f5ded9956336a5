import { type Milliseconds, MONTH } from '../../foundation/duration.ts';
import type { Random } from '../../foundation/random.ts';

/** An Ornstein-Uhlenbeck process with mean 0 and spread 1, which forgets its past over `memory`. */
export class Drift {
  readonly #random: Random;
  readonly #kept: number;
  #value: number;

  constructor(random: Random, step: Milliseconds, memory: Milliseconds) {
    this.#random = random;
    this.#kept = Math.exp(-step / memory);
    this.#value = random.normal();
  }

  next(): number {
    this.#value = this.#kept * this.#value + Math.sqrt(1 - this.#kept ** 2) * this.#random.normal();
    return this.#value;
  }
}

/** Something that begins at random and lasts a while. */
export class Spell {
  /** In [0, 1), drawn anew for each spell. */
  strength = 0;
  readonly #random: Random;
  readonly #chance: number;
  readonly #shortest: number;
  readonly #longest: number;
  #stepsLeft = 0;

  constructor(random: Random, step: Milliseconds, perMonth: number, lasts: readonly [Milliseconds, Milliseconds]) {
    this.#random = random;
    this.#chance = (perMonth * step) / MONTH;
    this.#shortest = lasts[0] / step;
    this.#longest = lasts[1] / step;
  }

  /** Whether it is on in the next step. */
  next(): boolean {
    if (this.#stepsLeft <= 0 && this.#random.uniform() < this.#chance) {
      this.#stepsLeft = this.#shortest + (this.#longest - this.#shortest) * this.#random.uniform();
      this.strength = this.#random.uniform();
    }
    return this.#stepsLeft-- > 0;
  }
}
