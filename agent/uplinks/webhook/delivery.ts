import { HOUR, type Milliseconds } from '../../../foundation/duration.ts';
import type { Event } from '../../alarms/event.ts';
import type { EventQueue, JournalEntry } from '../uplink.ts';
import type { Answer } from './sender.ts';

const REFUSALS_TO_LOOK_PAST = 3;
/** Bounds what each retry costs when the receiver refuses everything. */
const LOOKS_PER_ROUND = 8;
const MOST_SET_ASIDE = 1000;
const BATCH = 64;
export const OFFER_AGAIN_AFTER: Milliseconds = HOUR;

export type Failure = Exclude<Answer, { kind: 'accepted' }>;

/** Events that the receiver refused while it took later ones. */
export interface SetAside {
  readonly waiting: readonly number[];
  /** How many are offered no more: there were too many, or the journal no longer has them. */
  readonly abandoned: number;
}

export interface DeliveryParts {
  readonly events: EventQueue;
  readonly wanted: (event: Event) => boolean;
  /** `position` is the event's place in the queue, which need not be its `seq`. */
  readonly send: (event: Event, position: number) => Promise<Answer>;
  readonly onSetAside: (setAside: SetAside) => void;
}

/**
 * Posts events one at a time, in order. A refused event is passed only once a later one has been accepted, which
 * shows that the event is at fault: a receiver that refuses everything never moves the cursor.
 */
export class WebhookDelivery {
  setAside: SetAside;
  readonly #parts: DeliveryParts;
  #refusals = 0;
  /** Events after the oldest undelivered one that were refused too, and how far the search for a good one has come. */
  #alsoRefused: number[] = [];
  #lookedTo = 0;
  #offeredAt = Number.NEGATIVE_INFINITY;

  constructor(parts: DeliveryParts, setAside: SetAside = { waiting: [], abandoned: 0 }) {
    this.#parts = parts;
    this.setAside = setAside;
  }

  /** Sends until nothing is left, or until a failure that calls for a wait. */
  async round(): Promise<Failure | undefined> {
    const { events, send } = this.#parts;
    while (true) {
      const next = await this.#nextWanted(events.delivered(), events.acknowledge.bind(events));
      if (!next) return this.#offerAgain();
      const answer = await send(next.event, next.seq);
      if (answer.kind === 'accepted') events.acknowledge(next.seq);
      else if (answer.kind !== 'refused' || ++this.#refusals < REFUSALS_TO_LOOK_PAST) return answer;
      else {
        const failure = await this.#lookPast(next.seq, answer);
        if (failure) return failure;
      }
      this.#refusals = 0;
      this.#alsoRefused = [];
      this.#lookedTo = 0;
    }
  }

  async #nextWanted(after: number, onSkip?: (seq: number) => void): Promise<{ seq: number; event: Event } | undefined> {
    const { events, wanted } = this.#parts;
    let batch: JournalEntry[] = events.after(after, 1);
    while (batch.length > 0) {
      for (const { seq, body } of batch) {
        const event: Event = JSON.parse(body);
        if (wanted(event)) return { seq, event };
        onSkip?.(seq);
      }
      // A long run of filtered events must not hold up polling.
      await new Promise(setImmediate);
      batch = events.after(batch[batch.length - 1].seq, BATCH);
    }
    return undefined;
  }

  async #lookPast(refused: number, refusal: Failure): Promise<Failure | undefined> {
    for (let looks = 0; looks < LOOKS_PER_ROUND && this.#alsoRefused.length < MOST_SET_ASIDE; looks++) {
      const later = await this.#nextWanted(Math.max(refused, this.#lookedTo));
      if (!later) break;
      const answer = await this.#parts.send(later.event, later.seq);
      if (answer.kind === 'accepted') {
        this.#keep([...this.setAside.waiting, refused, ...this.#alsoRefused], 0);
        this.#parts.events.acknowledge(later.seq);
        // The receiver may just have been mended, so they get one more chance at once.
        this.#offeredAt = Number.NEGATIVE_INFINITY;
        return undefined;
      }
      if (answer.kind !== 'refused') return answer;
      this.#alsoRefused.push(later.seq);
      this.#lookedTo = later.seq;
    }
    return refusal;
  }

  async #offerAgain(): Promise<Failure | undefined> {
    const { events, send, wanted } = this.#parts;
    if (performance.now() - this.#offeredAt < OFFER_AGAIN_AFTER) return undefined;
    for (const seq of this.setAside.waiting) {
      // News goes first. The round that sends it comes back here.
      if (events.after(events.delivered(), 1).length > 0) return undefined;
      const [entry] = events.after(seq - 1, 1);
      const event: Event | undefined = entry?.seq === seq ? JSON.parse(entry.body) : undefined;
      const answer = event && wanted(event) ? await send(event, seq) : undefined;
      if (answer?.kind === 'refused') continue;
      if (answer && answer.kind !== 'accepted') return answer;
      const others = this.setAside.waiting.filter((other) => other !== seq);
      this.#keep(others, event ? 0 : 1);
    }
    this.#offeredAt = performance.now();
    return undefined;
  }

  #keep(seqs: readonly number[], gone: number): void {
    const waiting = seqs.slice(-MOST_SET_ASIDE);
    this.setAside = { waiting, abandoned: this.setAside.abandoned + gone + seqs.length - waiting.length };
    this.#parts.onSetAside(this.setAside);
  }
}
