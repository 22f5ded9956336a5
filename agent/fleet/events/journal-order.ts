import { z } from 'zod';
import type { Event } from '../../alarms/event.ts';
import type { EventPage } from '../../remote/resend.ts';

/** Beyond this many open gaps, the oldest is given up. */
const MOST_GAPS = 100;

const seq = z.int().nonnegative();
export const positionSchema = z.object({
  journal: z.string(),
  /** Every event up to here was passed on, is `missing`, or is lost for good. */
  seq,
  /** Of the event at `seq`, if that was passed on. */
  id: z.string().optional(),
  /** The latest time, by a synchronised clock, of all up to `seq`. */
  time: z.string().optional(),
  /** Rising ranges, ends included, that later events did not wait for. */
  missing: z.array(z.tuple([seq, seq])),
  /** Nothing was passed on yet. `seq` came from a status, which runs ahead of a draining backlog. */
  guessed: z.boolean().optional(),
  /** The gateway has yet to say where this journal ends: it has begun another, or the office was away. */
  unfinished: z.boolean().optional(),
});
export type Position = z.infer<typeof positionSchema>;
export type Range = [from: number, to: number];

export interface OrderListener {
  /** `late` if later events have gone before it. The position already counts the event. */
  onEvent(event: Event, late: boolean): void;
  onLost(range: Range): void;
}

/** Puts one journal's events in order, once each, and knows which are still wanted. It has no clock and no I/O. */
export class JournalOrder {
  readonly position: Position;
  /** The newest event that the gateway is known to have. */
  newest = 0;
  readonly #listener: OrderListener;
  readonly #held = new Map<number, Event>();

  /** `position` is updated in place. */
  constructor(position: Position, listener: OrderListener) {
    this.position = position;
    this.#listener = listener;
  }

  /** How many events wait behind a gap. */
  get held(): number {
    return this.#held.size;
  }

  /** The oldest run of events that have not arrived. */
  get wanted(): Range | undefined {
    return this.position.missing[0] ?? this.gap;
  }

  /** The events that are next in order, and known to exist. */
  get gap(): Range | undefined {
    const { seq } = this.position;
    const to = this.held > 0 ? Math.min(...this.#held.keys()) - 1 : this.newest;
    return to > seq ? [seq + 1, to] : undefined;
  }

  /** False if the event's number was passed already. */
  accept(event: Event): boolean {
    const { position } = this;
    if (position.guessed) position.seq = Math.min(position.seq, event.seq - 1);
    if (event.seq > position.seq) {
      this.#held.set(event.seq, event);
      this.#flush();
    } else if (this.#strike([event.seq, event.seq]).length > 0) this.#listener.onEvent(event, true);
    else return false;
    return true;
  }

  /** Takes the gateway's answer for a range. One that `isOpenEnded` only sought the journal's end. */
  fill(range: Range, { events, through, last }: EventPage, isOpenEnded: boolean): void {
    const [from] = range;
    if (last !== undefined && through < from && !isOpenEnded) throw new Error('The gateway has no such event.');
    for (const event of events) {
      this.giveUp([from, event.seq - 1]);
      this.accept(event);
    }
    if (last !== undefined) this.giveUp([from, through]);
    else if (!isOpenEnded) this.giveUp(range);
    if (isOpenEnded && (last === undefined || through >= last || through < from)) this.position.unfinished = undefined;
  }

  /** The numbers after `seq` now stand for other events. */
  rewind(seq: number): void {
    this.#strike([seq + 1, Infinity]);
    this.newest = 0;
    Object.assign(this.position, { seq, id: undefined, unfinished: true });
  }

  /** Stops waiting: passes on what is held, and keeps the gaps as wanted. */
  release(): void {
    const { position } = this;
    while (this.held > 0) {
      const next = Math.min(...this.#held.keys());
      position.missing.push([position.seq + 1, next - 1]);
      position.seq = next - 1;
      this.#flush();
    }
    for (const range of position.missing.splice(0, position.missing.length - MOST_GAPS)) this.#listener.onLost(range);
  }

  /** The gateway no longer has these events. The range starts no later than the oldest wanted one. */
  giveUp([from, to]: Range): void {
    const { position } = this;
    for (const range of this.#strike([from, to])) this.#listener.onLost(range);
    while (position.seq < to && position.seq + 1 >= from) {
      const lost: Range = [position.seq + 1, Math.min(to + 1, ...this.#held.keys()) - 1];
      position.seq = lost[1];
      position.id = undefined;
      position.guessed = undefined;
      this.#listener.onLost(lost);
      this.#flush();
    }
  }

  #flush(): void {
    const { position } = this;
    for (let event = this.#held.get(position.seq + 1); event; event = this.#held.get(position.seq + 1)) {
      this.#held.delete(++position.seq);
      position.id = event.id;
      position.guessed = undefined;
      this.#listener.onEvent(event, false);
    }
  }

  /** Takes a range out of the missing ones, and returns the parts of it that were missing. */
  #strike([from, to]: Range): Range[] {
    const struck: Range[] = [];
    this.position.missing = this.position.missing.flatMap(([first, last]): Range[] => {
      if (last < from || first > to) return [[first, last]];
      struck.push([Math.max(first, from), Math.min(last, to)]);
      const rest: Range[] = [
        [first, from - 1],
        [to + 1, last],
      ];
      return rest.filter(([start, end]) => start <= end);
    });
    return struck;
  }
}
