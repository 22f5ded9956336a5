import { type Bytes, byteSize, formatBytes } from '../../foundation/byte-size.ts';
import { DAY, MINUTE, type Milliseconds } from '../../foundation/duration.ts';
import type { UplinkParts } from './uplink.ts';

export const budgetSchema = byteSize()
  .optional()
  .describe('The most bytes in a UTC day, both ways, after which telemetry waits. Events always go.');

export interface Usage {
  /** Both ways, in this UTC day. */
  readonly today: Bytes;
  /** Since the data folder was made. */
  readonly sent: Bytes;
  readonly received: Bytes;
  readonly budget?: Bytes;
}

interface Counts {
  /** Days since 1970. */
  day: number;
  today: Bytes;
  sent: Bytes;
  received: Bytes;
}

/** A crash forgets no more than this much time, or this share of the budget. */
const SAVE_EVERY: Milliseconds = 10 * MINUTE;
const UNSAVED_SHARE = 0.05;

export type MeterParts = Pick<UplinkParts, 'states' | 'clock' | 'log'>;

/** Counts one uplink's bytes, across restarts, against its daily budget. */
export class Meter {
  readonly #name: string;
  readonly #budget: Bytes | undefined;
  readonly #parts: MeterParts;
  readonly #counts: Counts;
  #dayBegan: number;
  #savedAt = -Infinity;
  #unsaved: Bytes = 0;
  #announced = false;

  constructor({ name, budget }: { readonly name: string; readonly budget?: Bytes }, parts: MeterParts) {
    this.#name = name;
    this.#budget = budget;
    this.#parts = parts;
    this.#dayBegan = parts.clock.steady();
    const saved = parts.states.load(`meter/${name}`) as Counts | undefined;
    this.#counts = saved ?? { day: -Infinity, today: 0, sent: 0, received: 0 };
  }

  count(sent: Bytes, received: Bytes): void {
    const counts = this.#current();
    counts.sent += sent;
    counts.received += received;
    counts.today += sent + received;
    this.#unsaved += sent + received;
    const overdue = this.#parts.clock.steady() - this.#savedAt >= SAVE_EVERY;
    // Past the budget, a forgotten byte changes nothing.
    const budget = this.#budget ?? 0;
    const matters = counts.today - this.#unsaved < budget && this.#unsaved >= budget * UNSAVED_SHARE;
    if (overdue || matters) this.#save();
  }

  allowsTelemetry(): boolean {
    if (this.#budget === undefined || this.#current().today < this.#budget) return true;
    if (!this.#announced) {
      const spent = `has spent its daily budget of ${formatBytes(this.#budget)}`;
      this.#parts.log.warn(`Uplink "${this.#name}" ${spent}. Telemetry waits for the next UTC day; events still go.`);
    }
    this.#announced = true;
    return false;
  }

  usage(): Usage {
    const { today, sent, received } = this.#current();
    return { today, sent, received, budget: this.#budget };
  }

  stop(): void {
    if (this.#unsaved > 0) this.#save();
  }

  /** A clock that restarts in 1970 earns no new budget, and one that was ahead holds it for a day at most. */
  #current(): Counts {
    const now = this.#parts.clock.steady();
    const day = Math.floor(this.#parts.clock.wall(now) / DAY);
    if (day > this.#counts.day || now - this.#dayBegan >= DAY) {
      this.#counts.day = day;
      this.#counts.today = 0;
      this.#dayBegan = now;
      this.#announced = false;
    }
    return this.#counts;
  }

  #save(): void {
    this.#parts.states.save(`meter/${this.#name}`, this.#counts);
    this.#savedAt = this.#parts.clock.steady();
    this.#unsaved = 0;
  }
}
