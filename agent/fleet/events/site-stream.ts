import { MINUTE, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { messageOf } from '../../../foundation/errors.ts';
import type { Event } from '../../alarms/event.ts';
import type { EventPage } from '../../remote/resend.ts';
import type { Site } from '../office/sites.ts';
import { Doubt, predates } from './doubt.ts';
import { JournalOrder, type Position, type Range } from './journal-order.ts';
import type { AskPage } from './pages.ts';

/** The longest that an event waits for earlier ones. */
const HOLD: Milliseconds = 5 * SECOND;
/** A status runs ahead of its events, so they are asked for only once none has come for this long. */
const QUIET: Milliseconds = 2 * SECOND;
const LONGEST_RETRY: Milliseconds = 10 * MINUTE;
const MOST_HELD = 1000;
const SPAN_AFTER_FAILURE = 16;
const MOST_JOURNALS = 8;
const REMEMBERED_IDS = 200;
/** A site that first appears with no more delivered events than this is new, and is followed from its first. */
const NEW_SITE_EVENTS = 100;

export interface SiteStreamParts {
  /** Oldest journal first. Updated in place. */
  readonly positions: Position[];
  /** It was not there when the office first looked. */
  readonly isNew: boolean;
  readonly now: () => Milliseconds;
  readonly ask: (journal: string, range: Range) => Promise<EventPage>;
  readonly onEvent: (event: Event, late: boolean) => void;
  readonly onNotice: (message: string) => void;
}

const named = ([from, to]: Range): string => (from === to ? `event #${from}` : `events #${from} to #${to}`);

/** One gateway's events through all its journals: when to wait, when to ask, and when to go on without. */
export class SiteStream {
  readonly #parts: SiteStreamParts;
  readonly #orders: JournalOrder[];
  /** An event may come again under another journal id, after trouble with the gateway's disk. */
  readonly #ids = new Set<string>();
  #doubt: Doubt | undefined;
  #site: Site | undefined;
  #heldSince: Milliseconds | undefined;
  #quietSince: Milliseconds;
  #retryAt: Milliseconds = 0;
  #retryWait: Milliseconds = SECOND;
  /** The most events to ask for. It shrinks after a failure, since a poor link or a broker may drop large replies. */
  #span = Infinity;
  #isAsking = false;
  #excuse = '';

  constructor(parts: SiteStreamParts) {
    this.#parts = parts;
    this.#orders = parts.positions.map((position) => this.#orderFrom(position));
    this.#quietSince = parts.now();
    this.resume();
  }

  hear(site: Site): void {
    const { journal, seq, online, backlog } = site;
    const isBack = online && !this.#site?.online;
    if (isBack) this.#retry();
    if (!this.#next()) this.#quietSince = this.#parts.now();
    this.#site = site;
    if (journal === undefined || seq === undefined) return;
    const delivered = Math.max(0, seq - (backlog?.events ?? 0));
    const start = this.#parts.isNew ? (delivered > NEW_SITE_EVENTS ? delivered : 0) : seq;
    const order = this.#order(journal, this.#orders.length === 0 ? start : undefined);
    const { position } = order;
    order.newest = seq;
    if (seq === position.seq && !site.problems?.includes('clock unsynchronised')) position.time ??= site.time;
    if (isBack && seq < position.seq) this.#doubtOf(order);
  }

  accept(event: Event): void {
    const isFirst = this.#orders.every(({ position }) => position.guessed);
    const order = this.#order(event.journal, isFirst ? event.seq - 1 : undefined);
    // Such a gateway reports only when its alarms change, so what lies between came before the office looked.
    if (order.position.guessed && !this.#parts.isNew && this.#site && !this.#site.heartbeat)
      order.position.seq = event.seq - 1;
    const before = order.position.seq;
    const isSuspect = !order.accept(event) && !this.#ids.has(event.id) && event.id !== order.position.id;
    if (isSuspect && !predates(event, order.position)) this.#doubtOf(order).suspects.push(event);
    if (order.position.seq !== before) this.#quietSince = this.#parts.now();
    if (this.#held > MOST_HELD) this.release();
  }

  /** The office was away. A status may be minutes behind its journal, so the gateway is asked what came since. */
  resume(): void {
    const current = this.#orders.find(({ position }) => position.journal === this.#site?.journal);
    const order = current ?? this.#orders.at(-1);
    if (order) order.position.unfinished = true;
    if (order?.position.seq) this.#doubtOf(order);
    this.#retry();
  }

  #retry(): void {
    this.#retryAt = 0;
    this.#retryWait = SECOND;
  }

  release(): void {
    this.#trustSuspects();
    for (const order of this.#orders) order.release();
  }

  /** Call it a few times a second. */
  tick(mayAsk: boolean): void {
    const now = this.#parts.now();
    const next = this.#next();
    const isHolding = this.#held > 0;
    this.#heldSince = isHolding ? (this.#heldSince ?? now) : undefined;
    if (!next) {
      this.#excuse = '';
      this.#span = Infinity;
      return;
    }
    const [order, range] = next;
    const isDue = isHolding || order.position.missing.length > 0 || now - this.#quietSince >= QUIET;
    const obstacle = this.#obstacle();
    if (isDue && obstacle) this.#explain(order, obstacle);
    if (isDue && !obstacle && mayAsk && !this.#isAsking && now >= this.#retryAt) void this.#ask(order, range);
    if (!isHolding || (!obstacle && now - (this.#heldSince ?? now) < HOLD)) return;
    if (!obstacle) this.#explain(order, 'Going on meanwhile; what the gateway resends will come out of order.');
    this.release();
    this.#heldSince = undefined;
  }

  get #held(): number {
    return this.#orders.reduce((sum, { held }) => sum + held, this.#doubt?.suspects.length ?? 0);
  }

  #next(): [JournalOrder, Range] | undefined {
    const doubt = this.#doubt;
    if (doubt && (doubt.suspects.length > 0 || !this.#obstacle()))
      return [doubt.order, [doubt.place.seq, doubt.place.seq]];
    for (const order of this.#orders) {
      const { unfinished, seq } = order.position;
      const range = order.wanted ?? (unfinished && !this.#obstacle() && [seq + 1, Number.MAX_SAFE_INTEGER]);
      if (range) return [order, range as Range];
    }
    return undefined;
  }

  #obstacle(): string | undefined {
    const site = this.#site;
    if (site && !site.online) return 'The gateway is offline, and will be asked when it is back.';
    if (site && !site.heartbeat) return 'The gateway is too old to resend. Update it, or run `picket events` there.';
    return undefined;
  }

  /** Says each thing once for a gap. */
  #explain(order: JournalOrder, reason: string): void {
    const { missing, seq } = order.position;
    const range = order.gap ?? missing.at(-1);
    const excuse = `${range?.[0] ?? seq} ${reason}`;
    if (range && excuse !== this.#excuse) this.#parts.onNotice(`${named(range)} did not arrive. ${reason}`);
    this.#excuse = excuse;
  }

  async #ask(order: JournalOrder, range: Range): Promise<void> {
    const isOpenEnded = !order.wanted;
    const ask: AskPage = ([from, to]) =>
      this.#parts.ask(order.position.journal, [from, Math.min(to, from + this.#span - 1)]);
    this.#isAsking = true;
    try {
      if (this.#doubt?.order === order) await this.#settle(this.#doubt, ask);
      else order.fill(range, await ask(range), isOpenEnded);
      this.#retry();
      this.#span++;
    } catch (error) {
      this.#explain(order, `${messageOf(error)} It will be asked again.`);
      this.#span = Math.ceil(Math.min(this.#span, SPAN_AFTER_FAILURE * 4) / 4);
      this.#retryAt = this.#parts.now() + this.#retryWait;
      this.#retryWait = Math.min(2 * this.#retryWait, LONGEST_RETRY);
    }
    this.#isAsking = false;
    // The next page need not wait for a tick.
    if (this.#retryAt === 0) this.tick(true);
  }

  #doubtOf(order: JournalOrder): Doubt {
    if (this.#doubt?.order === order) return this.#doubt;
    this.#trustSuspects();
    this.#doubt = new Doubt(order);
    return this.#doubt;
  }

  async #settle(doubt: Doubt, ask: AskPage): Promise<void> {
    const { seq, journal } = doubt.place;
    const { events, last = seq } = await ask([seq, seq]);
    // A journal that was given up for a new one may have lost its end.
    const isRestored = journal === this.#site?.journal && doubt.isBorneOut(events[0], last);
    const shared = isRestored ? await doubt.lastShared(ask, last, this.#ids) : undefined;
    if (this.#doubt !== doubt) return;
    if (shared !== undefined) return this.#rewind(doubt, shared);
    this.#doubt = undefined;
    if (last === seq) doubt.order.position.unfinished = undefined;
    // The answer vouches for nothing past its own place.
    for (const event of doubt.suspects) if (event.seq > seq) this.accept(event);
  }

  /** With no word from the gateway, a repeat does less harm than a lost alarm. */
  #trustSuspects(): void {
    if (this.#doubt?.suspects.length) this.#rewind(this.#doubt, this.#doubt.beforeSuspects);
  }

  #rewind({ order, suspects }: Doubt, seq: number): void {
    this.#doubt = undefined;
    this.#parts.onNotice(`its journal has gone back to #${seq}, as after a restored card, so numbers are used again.`);
    order.rewind(seq);
    for (const event of suspects) order.accept(event);
  }

  /** A journal that is not known yet starts after `guess`, or else at its beginning. */
  #order(journal: string, guess: number | undefined): JournalOrder {
    const { positions, onNotice } = this.#parts;
    const known = this.#orders.find(({ position }) => position.journal === journal);
    if (known) return known;
    if (guess === undefined) {
      onNotice('a new journal begins, so numbers start again. Its database was replaced or could not be written.');
      this.release();
      positions[positions.length - 1].unfinished = true;
    }
    const position: Position = { journal, seq: guess ?? 0, missing: [], guessed: guess !== undefined || undefined };
    const order = this.#orderFrom(position);
    positions.push(position);
    if (this.#orders.push(order) > MOST_JOURNALS) {
      this.#orders.shift()?.release();
      positions.shift();
    }
    return order;
  }

  #orderFrom(position: Position): JournalOrder {
    const ids = this.#ids;
    return new JournalOrder(position, {
      onLost: (range) => this.#parts.onNotice(`${named(range)} cannot be recovered: no longer stored.`),
      onEvent: (event, late) => {
        if (!event.clock && !predates(event, position)) position.time = event.time;
        if (ids.has(event.id)) return;
        if (ids.add(event.id).size > REMEMBERED_IDS) ids.delete(ids.values().next().value as string);
        this.#parts.onEvent(event, late);
      },
    });
  }
}
