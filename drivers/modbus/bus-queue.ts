import type { Milliseconds } from '../../foundation/duration.ts';

interface Waiter {
  readonly since: number;
  readonly slack: Milliseconds;
}

/** Gives the bus to one request at a time, in order of asking. */
export class BusQueue {
  /** Those that mind waiting, oldest first. */
  readonly #waiters = new Set<Waiter>();
  #last: Promise<unknown> = Promise.resolve();

  /** `slack` is how long the request can wait without harm. `use` must not reject. */
  take<Result>(slack: Milliseconds, use: () => Promise<Result>): Promise<Result> {
    const waiter = { since: performance.now(), slack };
    if (Number.isFinite(slack)) this.#waiters.add(waiter);
    const result = this.#last.then(() => {
      this.#waiters.delete(waiter);
      return use();
    });
    this.#last = result;
    return result;
  }

  get isWanted(): boolean {
    return this.#waiters.size > 0;
  }

  get isOverdue(): boolean {
    const now = performance.now();
    return this.#waiters.values().some(({ since, slack }) => now - since >= slack);
  }

  /** For how long, since `start`, some request has been kept waiting. */
  delaySince(start: number): Milliseconds {
    const [oldest] = this.#waiters;
    return oldest ? performance.now() - Math.max(start, oldest.since) : 0;
  }

  async emptied(): Promise<void> {
    await this.#last;
  }
}
