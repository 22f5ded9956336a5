import { randomUUID } from 'node:crypto';
import type { StandingAlarm } from '../alarms/event.ts';
import type { JournalEntry } from '../uplinks/uplink.ts';
import type { Database } from './database.ts';
import { DamageError } from './faults.ts';
import { readMeta, writeMeta } from './schema.ts';

/** What the database says of the journal. Cursors are positions, which rise through all journal ids. */
export interface JournalState {
  readonly id: string;
  /** The newest event's number under this id. */
  readonly seq: number;
  /** The newest event's position. */
  readonly position: number;
  readonly standing: StandingAlarm[];
  readonly cursors: Map<string, number>;
}

export function readJournalState(database: Database): JournalState {
  return database.transaction(() => {
    const id = readMeta(database, 'journal');
    const origin = readMeta(database, 'origin');
    if (typeof id !== 'string' || typeof origin !== 'number') throw new DamageError('it has no journal id');
    const position = Math.max(origin, database.prepare('SELECT max(seq) FROM events').pluck().get() as number);
    const alarms = database
      .prepare('SELECT iif(json_valid(body), body, NULL) FROM alarms ORDER BY rowid')
      .pluck()
      .all();
    if (alarms.includes(null)) throw new DamageError('a standing alarm is unreadable');
    const cursors = new Map(database.prepare('SELECT name, seq FROM cursors').raw().all() as [string, number][]);
    if ([...cursors.values()].some((cursor) => !(cursor <= position)))
      throw new DamageError('a cursor is out of range');
    return {
      id,
      seq: position - origin,
      position,
      standing: alarms.map((body) => JSON.parse(body as string)),
      cursors,
    };
  })();
}

/** Starts a new journal id, whose first event follows every position that the database knows of. */
export function renewJournal(database: Database): void {
  const positions = 'SELECT max(seq) AS seq FROM events UNION SELECT seq FROM cursors UNION SELECT 0';
  writeMeta(database, 'origin', database.prepare(`SELECT max(seq) FROM (${positions})`).pluck().get() as number);
  writeMeta(database, 'journal', randomUUID());
}

/** Each entry's `seq` is its position. */
export function eventReader(database: Database): (after: number, limit: number) => JournalEntry[] {
  const select = database.prepare(
    'SELECT seq, iif(json_valid(body), body, NULL) AS body FROM events WHERE seq > ? ORDER BY seq LIMIT ?',
  );
  return (after, limit) => {
    const entries = select.all(after, limit) as JournalEntry[];
    if (entries.some(({ body }) => body === null)) throw new DamageError('an event is unreadable');
    return entries;
  };
}
