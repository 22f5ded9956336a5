import { randomUUID } from 'node:crypto';
import { OperationError } from '../../foundation/errors.ts';
import type { Event, EventDraft, StandingAlarm } from '../alarms/event.ts';
import { standingAfter } from '../alarms/standing.ts';
import type { JournalEntry, UplinkParts } from '../uplinks/uplink.ts';
import type { Pending } from './commit-loop.ts';
import type { Database } from './database.ts';
import { isDamage } from './faults.ts';
import { HeldEvents } from './held-events.ts';
import { type JournalState, readJournalState } from './journal-reader.ts';
import { JournalTables } from './journal-tables.ts';

export interface JournalParts {
  readonly gateway: string;
  readonly onAppend: (event: Event) => void;
  readonly onReadError: (error: unknown) => void;
  /** Memory was full. `undelivered` of the dropped events had not reached every uplink. */
  readonly onDropped: (count: number, undelivered: number) => void;
}

/** The journal at one moment. */
export interface JournalMark {
  readonly id: string;
  readonly seq: number;
  readonly position: number;
  readonly standing: readonly StandingAlarm[];
}

/**
 * The events in order, the alarms that they leave standing, and how far each uplink has got.
 * Nobody hears of an event whose id and number a power cut could give to another: it is synced first,
 * or it carries an id that the disk will not come back with.
 */
export class Journal implements Pending {
  readonly #parts: JournalParts;
  readonly #held = new HeldEvents();
  readonly #standing = new Map<string, StandingAlarm>();
  readonly #cursors = new Map<string, number>();
  readonly #uplinks = new Set<string>();
  readonly #listeners = new Set<() => void>();
  readonly #unwritten = { monitors: new Set<string>(), cursors: new Set<string>(), identity: false };
  #tables: JournalTables | undefined;
  #id: string = randomUUID();
  /** The position before this id's first event. */
  #origin = 0;
  #position = 0;
  #written = 0;
  #shift = 0;
  /** Whether the database holds events that uplinks have not been offered. */
  #owesDisk = true;
  #isInMemory = false;
  #announced: JournalMark = this.mark();

  constructor(parts: JournalParts) {
    this.#parts = parts;
  }

  get id(): string {
    return this.#announced.id;
  }

  /** The newest event that others may hear of. */
  get seq(): number {
    return this.#announced.seq;
  }

  /** The standing alarms as of `seq`: what a status may show. */
  get announced(): readonly StandingAlarm[] {
    return this.#announced.standing;
  }

  /** The standing alarms as of the last `append`, synced or not. */
  get standing(): ReadonlyMap<string, StandingAlarm> {
    return this.#standing;
  }

  get isInMemory(): boolean {
    return this.#isInMemory;
  }

  /** How many events are not known to be on the disk. */
  get unsynced(): number {
    return this.#held.entries.length;
  }

  backlog(uplink: string): number {
    return Math.max(0, this.#announced.position - this.#cursor(uplink));
  }

  append(draft: EventDraft): Event {
    const seq = ++this.#position - this.#origin;
    const event: Event = { id: randomUUID(), gateway: this.#parts.gateway, journal: this.#id, seq, ...draft };
    const { monitor } = event;
    if (monitor) {
      const standing = standingAfter(this.#standing.get(monitor), event);
      if (standing) this.#standing.set(monitor, standing);
      else this.#standing.delete(monitor);
      this.#unwritten.monitors.add(monitor);
    }
    this.#held.add(this.#position, event);
    this.#parts.onAppend(event);
    if (this.#isInMemory) this.#announceFromMemory();
    return event;
  }

  queue(uplink: string): UplinkParts['events'] {
    this.#uplinks.add(uplink);
    return {
      delivered: () => this.#cursor(uplink),
      newest: () => this.#announced.position,
      after: (position, limit) => this.#after(Math.max(position, this.#shift && this.#cursor(uplink)), limit),
      acknowledge: (position) => {
        if (position <= this.#cursor(uplink)) return;
        this.#cursors.set(uplink, position);
        this.#unwritten.cursors.add(uplink);
      },
      watch: (listener) => {
        this.#listeners.add(listener);
        return () => this.#listeners.delete(listener);
      },
    };
  }

  /** Any announced events, whatever the cursors say, and the position of the newest. Reading them changes nothing. */
  history(): { readonly end: number; after(position: number, limit: number): JournalEntry[] } {
    const end = this.#announced.position;
    const storedEnd = this.#position - this.unsynced;
    const after = (position: number, limit: number): JournalEntry[] => {
      if (!this.#tables && !this.#isInMemory) throw new OperationError('Its database is being repaired.');
      const stored = (this.#tables?.after(position, limit) ?? []).filter(({ seq }) => seq <= storedEnd);
      return [...stored, ...this.#held.after(position, limit - stored.length)].filter(({ seq }) => seq <= end);
    };
    return { end, after };
  }

  /** The uplink is no longer configured. */
  release(uplink: string): void {
    this.#uplinks.delete(uplink);
  }

  /** Deletes a batch of events that every uplink has. The cursor of one that is no longer configured holds none back. */
  trim(): number {
    return this.#tables?.trim(this.#deliveredToAll()) ?? 0;
  }

  /** Takes up a database, which may be one that was used before or a salvage of it. */
  attach(database: Database): void {
    const state = readJournalState(database);
    if (this.#owesDisk) this.#putFirst(state);
    this.#tables = new JournalTables(database, this.#shift);
    this.#written = 0;
    if (this.#isInMemory) {
      for (const { monitor } of [...state.standing, ...this.#standing.values()]) this.#unwritten.monitors.add(monitor);
      for (const name of this.#cursors.keys()) this.#unwritten.cursors.add(name);
      this.#unwritten.identity = true;
    }
    this.#announce(this.mark());
  }

  detach(): void {
    this.#tables = undefined;
  }

  /** Stops waiting for the disk. What it has not confirmed, and what follows, leaves under a new id. */
  leaveDisk(): void {
    if (this.#isInMemory) return;
    this.#isInMemory = true;
    this.#id = randomUUID();
    this.#origin = this.#position - this.unsynced;
    this.#held.relabel(this.#id);
    this.#written = 0;
    this.#unwritten.identity = true;
    this.#announceFromMemory();
  }

  mark(): JournalMark {
    const position = this.#position;
    return { id: this.#id, seq: position - this.#origin, position, standing: [...this.#standing.values()] };
  }

  /** Everything up to the mark is on the disk. The journal is back on it once nothing was announced beyond that. */
  synced(mark: JournalMark): void {
    if (mark.id !== this.#id) return;
    this.#held.release(mark.position);
    if (!this.#isInMemory) this.#announce(mark);
    else if (this.unsynced === 0) this.#isInMemory = false;
  }

  write(): void {
    const tables = this.#tables;
    if (!tables) return;
    const { monitors, cursors, identity } = this.#unwritten;
    tables.writeEvents(this.#held.after(this.#written));
    if (identity) tables.writeIdentity(this.#id, this.#origin);
    for (const monitor of monitors) tables.writeAlarm(monitor, this.#standing.get(monitor));
    for (const name of cursors) tables.writeCursor(name, this.#cursor(name));
  }

  committed(): void {
    if (!this.#tables) return;
    this.#written = this.#position;
    this.#unwritten.monitors.clear();
    this.#unwritten.cursors.clear();
    this.#unwritten.identity = false;
  }

  /**
   * Gives the database's events the next positions, and moves the held ones behind them.
   * If the database was out of reach at first, uplinks thus send its backlog and then repeat what came since.
   */
  #putFirst(state: JournalState): void {
    this.#owesDisk = false;
    this.#shift = this.#position;
    const storedEnd = this.#shift + state.position;
    if (this.#isInMemory) {
      const distance = storedEnd - (this.#position - this.unsynced);
      this.#held.move(distance);
      this.#origin += distance;
      this.#position += distance;
    } else {
      this.#id = state.id;
      this.#origin = storedEnd - state.seq;
      this.#position = storedEnd;
    }
    for (const name of [...this.#uplinks, ...state.cursors.keys()]) {
      this.#cursors.set(name, this.#shift + (state.cursors.get(name) ?? 0));
    }
    for (const alarm of state.standing) {
      if (!this.#unwritten.monitors.has(alarm.monitor)) this.#standing.set(alarm.monitor, alarm);
    }
  }

  #after(position: number, limit: number): JournalEntry[] {
    const storedEnd = this.#position - this.unsynced;
    const stored = position < storedEnd ? this.#readStored(position, limit) : [];
    if (!stored) return [];
    const entries = stored.filter(({ seq }) => seq <= storedEnd);
    return this.#isInMemory ? [...entries, ...this.#held.after(position, limit - entries.length)] : entries;
  }

  /** Undefined while a salvage or another try may yet bring them. Otherwise new alarms do not wait for them. */
  #readStored(position: number, limit: number): JournalEntry[] | undefined {
    try {
      if (this.#tables) return this.#tables.after(position, limit);
    } catch (error) {
      this.#parts.onReadError(error);
      if (isDamage(error) || !this.#isInMemory) return undefined;
    }
    this.#tables = undefined;
    this.#owesDisk = true;
    return [];
  }

  #announceFromMemory(): void {
    const dropped = this.#held.shed();
    const delivered = this.#deliveredToAll();
    this.#announce(this.mark());
    if (dropped.length > 0) this.#parts.onDropped(dropped.length, dropped.filter(({ seq }) => seq > delivered).length);
  }

  #announce(mark: JournalMark): void {
    const isNews = mark.position > this.#announced.position || this.#isInMemory;
    this.#announced = mark;
    // Later, so that a database which is being replaced is back before anyone reads.
    if (isNews) for (const listener of this.#listeners) queueMicrotask(listener);
  }

  #cursor(uplink: string): number {
    return this.#cursors.get(uplink) ?? 0;
  }

  #deliveredToAll(): number {
    return Math.min(this.#position, ...[...this.#uplinks].map((name) => this.#cursor(name)));
  }
}
