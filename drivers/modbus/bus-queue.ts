import type { Milliseconds } from '../../foundation/duration.ts';

interface Waiter {
  readonly since: number;
  readonly slack: Milliseconds;
  readonly admit: () => void;
}

const minds = ({ slack }: Waiter): boolean => Number.isFinite(slack);

/** Gives the bus to one request at a time, in order of asking. */
export class BusQueue {
  /** Oldest first. */
  readonly #waiters: Waiter[] = [];
  #isTaken = false;

  /** Gives a promise to wait for unless the bus was free. `slack` is how long the request can wait without harm. */
  take(slack: Milliseconds): Promise<void> | undefined {
    if (this.#isTaken) return new Promise((admit) => this.#waiters.push({ since: performance.now(), slack, admit }));
    this.#isTaken = true;
    return undefined;
  }

  /** Must follow each `take`. */
  release(): void {
    const next = this.#waiters.shift();
    this.#isTaken = next !== undefined;
    next?.admit();
  }

  get isWanted(): boolean {
    return this.#waiters.some(minds);
  }

  get isOverdue(): boolean {
    const now = performance.now();
    return this.#waiters.some(({ since, slack }) => now - since >= slack);
  }

  /** For how long, since `start`, some request has been kept waiting. */
  delaySince(start: number): Milliseconds {
    const oldest = this.#waiters.find(minds);
    return oldest ? performance.now() - Math.max(start, oldest.since) : 0;
  }

  async emptied(): Promise<void> {
    await this.take(Infinity);
    this.release();
  }
}
