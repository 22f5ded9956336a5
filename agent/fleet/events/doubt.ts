import type { Event } from '../../alarms/event.ts';
import type { JournalOrder, Position } from './journal-order.ts';
import { type AskPage, wholeRange } from './pages.ts';

const WINDOW = 25;
/** How far back events count as new where no clock can tell, and none was heard live. */
const BLIND_LOOK_BACK = 100;

/** Whether a right clock dates it no later than what the office has had. */
export const predates = (event: Event, { time }: Position): boolean =>
  !event.clock && time !== undefined && event.time <= time;

/**
 * Whether a journal is still the one that the office has followed. A gateway whose card is restored from an image
 * keeps its journal id, and gives old numbers to new events.
 */
export class Doubt {
  readonly order: JournalOrder;
  /** How far the office had got when the doubt arose. */
  readonly place: Position;
  /** Events whose numbers were passed already, and that nothing shows to be repeats. */
  readonly suspects: Event[] = [];

  constructor(order: JournalOrder) {
    this.order = order;
    this.place = { ...order.position };
  }

  get beforeSuspects(): number {
    return Math.min(...this.suspects.map(({ seq }) => seq)) - 1;
  }

  /** Takes the gateway's event at the doubted place, and its newest number. */
  isBorneOut(event: Event | undefined, last: number): boolean {
    const { seq, id, time } = this.place;
    if (!event) return last < seq;
    return id ? event.id !== id : !event.clock && event.time > (time ?? event.time);
  }

  /** The number of the last event that both histories share. If that cannot be told, it errs towards repeats. */
  async lastShared(ask: AskPage, last: number, seenIds: ReadonlySet<string>): Promise<number> {
    const top = Math.min(last, this.place.seq, this.beforeSuspects);
    const blindly = this.suspects.length > 0 ? top : Math.max(0, top - BLIND_LOOK_BACK);
    const bottom = this.place.time ? 0 : blindly;
    for (let to = top; to > bottom; to -= WINDOW) {
      const events = await wholeRange(ask, [Math.max(bottom, to - WINDOW) + 1, to]);
      if (events.length === 0) return to;
      const shared = events.findLast((event) => seenIds.has(event.id) || predates(event, this.place));
      if (shared) return shared.seq;
    }
    return bottom;
  }
}
