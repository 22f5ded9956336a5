import type { LinkFaults } from '../../drivers/frame.ts';
import { MINUTE, type Milliseconds } from '../../foundation/duration.ts';

export interface PollCounts extends Partial<LinkFaults> {
  readonly polls: number;
  /** Polls in which a request failed. A sentinel is an answer, not a failure. */
  readonly failed: number;
  /** Slots that passed without a poll, because the one before was still running or the process stalled. */
  readonly skipped: number;
}

/** The last 5 to 10 minutes, or the last 10 to 20 polls if that is longer. */
export interface RecentHealth extends PollCounts {
  /** How far back it reaches. */
  readonly span: Milliseconds;
  /** The median and the longest time of the polls that gave a value. Absent if none did. */
  readonly typicalLatency?: Milliseconds;
  readonly worstLatency?: Milliseconds;
}

const SHORTEST_PERIOD: Milliseconds = 5 * MINUTE;
const FEWEST_POLLS = 10;
const LATENCIES_KEPT = 64;

/** Recent counts are the totals less those at the start of the previous period, so a poll allocates nothing here. */
export class RecentPolls {
  readonly #period: Milliseconds;
  readonly #totals: () => PollCounts;
  /** A ring. NaN stands for a poll with no value. */
  readonly #latencies = new Float64Array(LATENCIES_KEPT);
  #next = 0;
  #previous: { readonly start: number; readonly totals: PollCounts; worst: Milliseconds };
  #current;

  constructor(every: Milliseconds, start: number, totals: () => PollCounts) {
    this.#period = Math.max(SHORTEST_PERIOD, FEWEST_POLLS * every);
    this.#totals = totals;
    this.#current = { start, totals: totals(), worst: 0 };
    this.#previous = this.#current;
  }

  /** Call it once the totals include the poll. */
  add(now: number, latency: Milliseconds): void {
    this.#latencies[this.#next++ % LATENCIES_KEPT] = latency;
    if (latency > this.#current.worst) this.#current.worst = latency;
    if (now - this.#current.start < this.#period) return;
    this.#previous = this.#current;
    this.#current = { start: now, totals: this.#totals(), worst: 0 };
  }

  health(now: number): RecentHealth {
    const { start, totals: before, worst } = this.#previous;
    const counts = { ...this.#totals() };
    for (const key of Object.keys(counts) as (keyof PollCounts)[])
      counts[key] = (counts[key] ?? 0) - (before[key] ?? 0);
    const latencies = new Float64Array(Math.min(counts.polls, LATENCIES_KEPT))
      .map((_, age) => this.#latencies[(this.#next - 1 - age) % LATENCIES_KEPT])
      .filter((latency) => latency >= 0)
      .sort();
    return {
      span: now - start,
      ...counts,
      typicalLatency: latencies[latencies.length >> 1],
      worstLatency: latencies.length > 0 ? Math.max(worst, this.#current.worst) : undefined,
    };
  }
}
