import type { Event } from '../alarms/event.ts';
import type { JournalEntry } from '../uplinks/uplink.ts';

const MOST_EVENTS = 5000;
const MOST_BYTES = 4e6;
/** Dropping a batch at a time keeps the reports of it few. */
const SHARE_KEPT = 0.75;

/** The newest events, from when they happen until they are known to be on the disk. */
export class HeldEvents {
  #entries: JournalEntry[] = [];
  #bytes = 0;

  get entries(): readonly JournalEntry[] {
    return this.#entries;
  }

  add(position: number, event: Event): void {
    const body = JSON.stringify(event);
    this.#entries.push({ seq: position, body });
    this.#bytes += body.length;
  }

  after(position: number, limit = Infinity): JournalEntry[] {
    const start = Math.max(0, position + 1 - (this.#entries[0]?.seq ?? 0));
    return this.#entries.slice(start, start + limit);
  }

  release(through: number): void {
    const count = Math.max(0, through + 1 - (this.#entries[0]?.seq ?? 0));
    for (const { body } of this.#entries.splice(0, count)) this.#bytes -= body.length;
  }

  /** Numbers the events from 1 under another journal id. Each keeps its own id, by which receivers know a repeat. */
  relabel(journal: string): void {
    const entries = this.#entries;
    this.#entries = [];
    this.#bytes = 0;
    for (const [index, { seq, body }] of entries.entries())
      this.add(seq, { ...JSON.parse(body), journal, seq: index + 1 });
  }

  move(distance: number): void {
    this.#entries = this.#entries.map(({ seq, body }) => ({ seq: seq + distance, body }));
  }

  /** Drops the oldest events if there are too many, and returns them. */
  shed(): JournalEntry[] {
    const exceeds = (share: number): boolean =>
      this.#entries.length > share * MOST_EVENTS || this.#bytes > share * MOST_BYTES;
    if (!exceeds(1)) return [];
    const dropped: JournalEntry[] = [];
    while (exceeds(SHARE_KEPT) && this.#entries.length > 1) {
      dropped.push(this.#entries[0]);
      this.release(this.#entries[0].seq);
    }
    return dropped;
  }
}
