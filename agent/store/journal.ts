import { randomUUID } from 'node:crypto';
import type { Event, EventDraft, StandingAlarm } from '../alarms/event.ts';
import type { EventQueue, JournalEntry } from '../uplinks/uplink.ts';
import type { Pending } from './commit-loop.ts';
import type { Database } from './database.ts';
import { eventReader, type JournalState, readJournalState } from './journal-reader.ts';

/** The events in order, the alarms that they leave standing, and how far each uplink has got. */
export class Journal implements Pending {
  readonly id: string;
  readonly #gateway: string;
  readonly #database: Database;
  readonly #sync: () => Promise<boolean>;
  readonly #read: (after: number, limit: number) => JournalEntry[];
  readonly #standing: Map<string, StandingAlarm>;
  readonly #cursors: JournalState['cursors'];
  readonly #movedCursors = new Set<string>();
  readonly #listeners = new Set<() => void>();
  #unwritten: Event[] = [];
  #seq: number;
  /** Nobody hears of an event that a power cut could take back, since its number would be used again. */
  #syncedSeq = 0;
  #isSyncing = false;

  constructor(database: Database, gateway: string, sync: () => Promise<boolean>) {
    const state = readJournalState(database);
    this.id = state.id;
    this.#seq = state.seq;
    this.#standing = new Map(state.standing.map((alarm) => [alarm.monitor, alarm]));
    this.#cursors = state.cursors;
    this.#gateway = gateway;
    this.#database = database;
    this.#sync = sync;
    this.#read = eventReader(database);
  }

  get seq(): number {
    return this.#seq;
  }

  get standing(): ReadonlyMap<string, StandingAlarm> {
    return this.#standing;
  }

  append(draft: EventDraft): Event {
    const event: Event = { id: randomUUID(), gateway: this.#gateway, journal: this.id, seq: ++this.#seq, ...draft };
    const { alarm, monitor, priority, time, message } = event;
    if (event.type === 'alarm.raised' && alarm && monitor && priority) {
      this.#standing.set(monitor, { alarm, monitor, priority, since: time, message });
    }
    if (event.type === 'alarm.cleared' && monitor) this.#standing.delete(monitor);
    this.#unwritten.push(event);
    this.#syncSoon();
    return event;
  }

  queue(uplink: string): EventQueue {
    return {
      delivered: () => this.#cursors.get(uplink) ?? 0,
      after: (seq, limit) => (seq < this.#syncedSeq ? this.#read(seq, Math.min(limit, this.#syncedSeq - seq)) : []),
      acknowledge: (seq) => {
        this.#cursors.set(uplink, seq);
        this.#movedCursors.add(uplink);
      },
      watch: (listener) => {
        this.#listeners.add(listener);
        return () => this.#listeners.delete(listener);
      },
    };
  }

  write(): void {
    const run = (sql: string, ...values: unknown[]): unknown => this.#database.prepare(sql).run(...values);
    for (const event of this.#unwritten) run('INSERT INTO events VALUES (?, ?)', event.seq, JSON.stringify(event));
    for (const monitor of new Set(this.#unwritten.flatMap((event) => event.monitor ?? []))) {
      const alarm = this.#standing.get(monitor);
      if (alarm) run('REPLACE INTO alarms VALUES (?, ?)', monitor, JSON.stringify(alarm));
      else run('DELETE FROM alarms WHERE monitor = ?', monitor);
    }
    for (const name of this.#movedCursors) run('REPLACE INTO cursors VALUES (?, ?)', name, this.#cursors.get(name));
  }

  committed(): void {
    this.#unwritten = [];
    this.#movedCursors.clear();
    this.#syncSoon();
  }

  /** One sync at a time: a burst of events shares it. After a failure, the next commit asks again. */
  #syncSoon(): void {
    if (this.#isSyncing || this.#syncedSeq === this.#seq) return;
    this.#isSyncing = true;
    queueMicrotask(async () => {
      const seq = this.#seq;
      const isSynced = await this.#sync();
      this.#isSyncing = false;
      if (!isSynced) return;
      this.#syncedSeq = seq;
      for (const listener of this.#listeners) listener();
      this.#syncSoon();
    });
  }
}
