import { randomUUID } from 'node:crypto';
import { MINUTE, type Milliseconds } from '../../../foundation/duration.ts';
import type { Event, EventDraft, Priority, StandingAlarm } from '../../alarms/event.ts';
import { standingAfter } from '../../alarms/standing.ts';

/** How long an alarm's own event gets to arrive, once a status has told of it. */
export const EVENT_PATIENCE: Milliseconds = MINUTE;
/** The watcher's own monitors. A gateway's never hold a dot. */
export const SITE_SILENT = 'site.silent';
export const BROKER_LOST = 'broker.lost';
const OWN_PRIORITY: Priority = 'high';

/** The id goes into a header, and a post that can never be made would hold up all the rest. */
const headerSafe = (id: string): string => (/^[\w.:-]{1,128}$/.test(id) ? id : randomUUID());

export const isOwnMonitor = (monitor?: string): boolean => monitor === SITE_SILENT || monitor === BROKER_LOST;

/** The alarms that a site's status lists, and the place in its journal that they are true of. */
export interface Listing {
  readonly online: boolean;
  readonly journal?: string;
  readonly seq?: number;
  readonly alarms: readonly StandingAlarm[];
}

const lists = ({ alarms }: Listing, id: string): boolean => alarms.some(({ alarm }) => alarm === id);

type Told = StandingAlarm & Pick<Event, 'journal' | 'seq'>;

export interface RelayState {
  /** Of the events that the watcher makes itself. */
  readonly journal: string;
  seq: number;
  /** By gateway and alarm: those whose raise went into the outbox, and whose clear has not. */
  readonly standing: Map<string, Map<string, Told>>;
  /** By gateway and alarm: how often the webhook had one as cleared while it stood. It may then be told anew. */
  closings?: Map<string, number>;
}

export interface RelayOutbox {
  has(key: string): boolean;
  add(key: string, event: Event): void;
}

/** Puts each raise and each clear into the outbox once, whether an event or a status tells of it first. */
export class Relay {
  readonly #state: RelayState;
  readonly #outbox: RelayOutbox;
  readonly #listings = new Map<string, Listing>();
  /** Sites whose listing came live, after all their events. It is then the later, though a restore set `seq` back. */
  readonly #fresh = new Set<string>();
  readonly #checks = new Map<string, { wait: Milliseconds; listing: Listing; gone: Told[]; back: string[] }>();

  constructor(state: RelayState, outbox: RelayOutbox) {
    this.#state = state;
    this.#outbox = outbox;
  }

  pass(event: Event, place: Pick<Listing, 'journal' | 'seq'> = event): void {
    const { gateway, type, alarm, id } = event;
    // A site that catches up does so with nobody watching.
    if (type === 'update.rolled-back') this.#passRollback(event);
    if (!type.startsWith('alarm.') || event.held || !alarm) return;
    const isEdge = type === 'alarm.raised' || type === 'alarm.cleared';
    const key = this.#keyOf(gateway, type, isEdge ? alarm : id);
    if (this.#outbox.has(key)) return;
    // A receiver drops an id that it has had, as it has that of a raise which is told anew.
    const isAnew = type === 'alarm.raised' && this.#closings(gateway, alarm) > 0;
    this.#outbox.add(key, { ...event, id: isAnew ? randomUUID() : headerSafe(id) });
    if (!isEdge) return;
    this.#fresh.delete(gateway);
    const told = this.#told(gateway);
    const standing = standingAfter(undefined, event);
    if (!standing || this.#isOver(gateway, alarm)) told.delete(alarm);
    else told.set(alarm, { ...standing, journal: place.journal ?? '', seq: place.seq ?? 0 });
  }

  /** Raises or clears one of the watcher's own alarms. */
  own(gateway: string, monitor: string, stands: boolean, message: string): void {
    const before = [...this.#told(gateway).values()].find((told) => told.monitor === monitor);
    if (before && !stands) this.#clear(gateway, before, message);
    if (before || !stands) return;
    this.#make(gateway, { type: 'alarm.raised', alarm: randomUUID(), monitor, priority: OWN_PRIORITY, message });
  }

  /** Takes a site's status. No raise is to come at first sight, or for an alarm closed here, so those go at once. */
  listed(gateway: string, listing: Listing, isFirst: boolean, isLive = false): void {
    this.#listings.set(gateway, listing);
    this.#fresh[isLive && listing.online ? 'add' : 'delete'](gateway);
    const alarms = listing.alarms.filter(({ alarm }) => isFirst || this.#closings(gateway, alarm));
    this.#raiseListed(gateway, { ...listing, alarms });
    if (!isFirst && !this.#checks.has(gateway)) this.#planCheck(gateway, listing);
  }

  /** Makes up for events that never came: the broker lost them, and the gateway cannot send them again. */
  advance(span: Milliseconds): void {
    for (const [gateway, check] of [...this.#checks]) {
      check.wait -= span;
      if (check.wait > 0) continue;
      this.#checks.delete(gateway);
      const latest = this.#listings.get(gateway) ?? check.listing;
      for (const told of check.gone)
        if (!lists(latest, told.alarm)) this.#clear(gateway, told, `${told.monitor} is no longer in alarm`);
      for (const alarm of check.back) if (lists(latest, alarm)) this.#reopen(gateway, alarm);
      this.#raiseListed(gateway, check.listing);
      if (latest !== check.listing) this.#planCheck(gateway, latest);
    }
  }

  forget(gateway: string, message: string): void {
    for (const told of this.#told(gateway).values()) {
      this.#clear(gateway, told, message);
      if (!isOwnMonitor(told.monitor)) this.#reopen(gateway, told.alarm);
    }
    for (const map of [this.#state.standing, this.#listings, this.#checks]) map.delete(gateway);
  }

  /** As far as is known now, newest first. */
  standing(gateway: string): StandingAlarm[] {
    const listing = this.#listings.get(gateway);
    const gone = listing ? this.#goneFrom(gateway, listing, false) : [];
    return [...this.#told(gateway).values()].filter((told) => !gone.includes(told)).reverse();
  }

  #passRollback(event: Event): void {
    const key = this.#keyOf(event.gateway, event.type, event.id);
    const message = `${event.message}. "picket fleet status" shows whether it still waits for other sites`;
    if (!this.#outbox.has(key)) this.#outbox.add(key, { ...event, id: headerSafe(event.id), message });
  }

  #planCheck(gateway: string, listing: Listing): void {
    // Only a present report is sure to be of the newest journal.
    const gone = this.#goneFrom(gateway, listing, listing.online);
    // A restored card or database brings back the alarms that stood when it was copied.
    const listed = this.#fresh.has(gateway) ? listing.alarms : [];
    const back = listed.map(({ alarm }) => alarm).filter((alarm) => this.#isOver(gateway, alarm));
    this.#checks.set(gateway, { wait: EVENT_PATIENCE, listing, gone, back });
  }

  /** A status says nothing of an alarm that was raised after it. */
  #goneFrom(gateway: string, listing: Listing, isPresent: boolean): Told[] {
    const { journal, seq = 0 } = listing;
    return [...this.#told(gateway).values()].filter(
      (told) =>
        !isOwnMonitor(told.monitor) &&
        (told.journal === journal ? told.seq <= seq || (isPresent && this.#fresh.has(gateway)) : isPresent) &&
        !lists(listing, told.alarm),
    );
  }

  #raiseListed(gateway: string, listing: Listing): void {
    for (const { alarm, monitor, priority, asset, since, message, held } of listing.alarms) {
      if (held || this.#told(gateway).has(alarm) || this.#isOver(gateway, alarm)) continue;
      this.#make(gateway, { type: 'alarm.raised', alarm, monitor, priority, asset, message, raised: since }, listing);
    }
  }

  #clear(gateway: string, { alarm, monitor, priority, asset, since }: Told, message: string): void {
    if (!this.#told(gateway).has(alarm)) return;
    this.#make(gateway, { type: 'alarm.cleared', alarm, monitor, priority, asset, message, raised: since });
  }

  #make(gateway: string, draft: Omit<EventDraft, 'time'>, place?: Listing): void {
    const { journal } = this.#state;
    const time = new Date().toISOString();
    this.pass({ id: randomUUID(), gateway, journal, seq: ++this.#state.seq, time, ...draft }, place);
  }

  #isOver(gateway: string, alarm: string): boolean {
    return this.#outbox.has(this.#keyOf(gateway, 'alarm.cleared', alarm));
  }

  /** Lets an alarm that the webhook has had as cleared be told anew. */
  #reopen(gateway: string, alarm: string): void {
    this.#state.closings ??= new Map();
    this.#state.closings.set(`${gateway} ${alarm}`, this.#closings(gateway, alarm) + 1);
  }

  #closings(gateway: string, alarm: string): number {
    return this.#state.closings?.get(`${gateway} ${alarm}`) ?? 0;
  }

  #keyOf(gateway: string, type: string, subject: string): string {
    const closings = this.#closings(gateway, subject);
    return `${gateway} ${type} ${subject}${closings ? ` ${closings}` : ''}`;
  }

  #told(gateway: string): Map<string, Told> {
    const told = this.#state.standing.get(gateway) ?? new Map<string, Told>();
    this.#state.standing.set(gateway, told);
    return told;
  }
}
