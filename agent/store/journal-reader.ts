import type { StandingAlarm } from '../alarms/event.ts';
import type { JournalEntry } from '../uplinks/uplink.ts';
import type { Database } from './database.ts';

/** What the database says of the journal. */
export interface JournalState {
  readonly id: string;
  readonly seq: number;
  readonly standing: StandingAlarm[];
  readonly cursors: Map<string, number>;
}

export function readJournalState(database: Database): JournalState {
  const column = (sql: string): unknown[] => database.prepare(sql).pluck().all();
  return database.transaction(() => ({
    id: column("SELECT value FROM meta WHERE key = 'journal'")[0] as string,
    seq: column('SELECT coalesce(max(seq), 0) FROM events')[0] as number,
    standing: column('SELECT body FROM alarms ORDER BY rowid').map((body) => JSON.parse(body as string)),
    cursors: new Map(database.prepare('SELECT name, seq FROM cursors').raw().all() as [string, number][]),
  }))();
}

export function eventReader(database: Database): (after: number, limit: number) => JournalEntry[] {
  const select = database.prepare('SELECT seq, body FROM events WHERE seq > ? ORDER BY seq LIMIT ?');
  return (after, limit) => select.all(after, limit) as JournalEntry[];
}
