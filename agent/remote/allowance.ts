import type { Milliseconds } from '../../foundation/duration.ts';

/** A token bucket: `most` at once, and as much again in each `period`. */
export class Allowance {
  readonly #most: number;
  readonly #period: Milliseconds;
  #left: number;
  #countedAt = performance.now();

  constructor(most: number, period: Milliseconds) {
    this.#most = most;
    this.#period = period;
    this.#left = most;
  }

  get isSpent(): boolean {
    const now = performance.now();
    this.#left = Math.min(this.#most, this.#left + ((now - this.#countedAt) * this.#most) / this.#period);
    this.#countedAt = now;
    return this.#left < 1;
  }

  /** May overdraw, for a cost that is known only afterwards. */
  spend(amount: number): void {
    this.#left -= amount;
  }

  take(amount = 1): boolean {
    if (this.isSpent) return false;
    this.spend(amount);
    return true;
  }
}
