import { SECOND } from '../../foundation/duration.ts';
import { Refusal } from './refusal.ts';

/** Further clients share one allowance, so that changing address wins neither memory nor guesses. */
const MOST_CLIENTS = 256;

/** A token bucket for each client, kept as the time at which it is full again. It runs on real time. */
export class Allowance {
  readonly #fullAt = new Map<string, number>();
  readonly #burst: number;
  readonly #interval: number;
  readonly #what: string;

  constructor(what: string, burst: number, perSecond: number) {
    this.#what = what;
    this.#burst = burst;
    this.#interval = SECOND / perSecond;
  }

  /** Throws a 429 if the client has none left. Being refused costs nothing, so no wait grows. */
  check(client: string, now = performance.now()): void {
    const wait = (this.#fullAt.get(this.#keyOf(client, now)) ?? 0) - now - (this.#burst - 1) * this.#interval;
    if (wait <= 0) return;
    const seconds = Math.ceil(wait / SECOND);
    throw new Refusal(429, `Too many ${this.#what}. Try again in ${seconds} s.`, { 'retry-after': String(seconds) });
  }

  spend(client: string, now = performance.now()): void {
    const key = this.#keyOf(client, now);
    this.#fullAt.set(key, Math.max(now, this.#fullAt.get(key) ?? 0) + this.#interval);
  }

  #keyOf(client: string, now: number): string {
    for (const [key, fullAt] of this.#fullAt) if (fullAt < now) this.#fullAt.delete(key);
    return this.#fullAt.has(client) || this.#fullAt.size < MOST_CLIENTS ? client : '';
  }
}
