import type { StandingAlarm } from '../alarms/event.ts';
import type { JournalEntry } from '../uplinks/uplink.ts';
import type { Database } from './database.ts';
import { eventReader } from './journal-reader.ts';
import { writeMeta } from './schema.ts';

const TRIM_BATCH = 500;
/** The newest events stay for `picket events`, delivered or not. */
const NEVER_TRIMMED = 100;

/** The journal's rows in one database. Callers' positions are the stored ones plus `shift`. */
export class JournalTables {
  readonly #database: Database;
  readonly #shift: number;
  readonly #read: (after: number, limit: number) => JournalEntry[];

  constructor(database: Database, shift: number) {
    this.#database = database;
    this.#shift = shift;
    this.#read = eventReader(database);
  }

  after(position: number, limit: number): JournalEntry[] {
    return this.#read(position - this.#shift, limit).map(({ seq, body }) => ({ seq: seq + this.#shift, body }));
  }

  /** An event whose sync failed may be there already. */
  writeEvents(entries: readonly JournalEntry[]): void {
    for (const { seq, body } of entries) this.#run('REPLACE INTO events VALUES (?, ?)', seq - this.#shift, body);
  }

  writeIdentity(id: string, origin: number): void {
    writeMeta(this.#database, 'journal', id);
    writeMeta(this.#database, 'origin', origin - this.#shift);
  }

  writeAlarm(monitor: string, alarm: StandingAlarm | undefined): void {
    if (alarm) this.#run('REPLACE INTO alarms VALUES (?, ?)', monitor, JSON.stringify(alarm));
    else this.#run('DELETE FROM alarms WHERE monitor = ?', monitor);
  }

  writeCursor(name: string, position: number): void {
    const sql = 'INSERT INTO cursors VALUES (?, ?) ON CONFLICT DO UPDATE SET seq = excluded.seq';
    this.#run(sql, name, position - this.#shift);
  }

  /** Deletes a batch of the oldest events, up to `through` at most, and returns how many. */
  trim(through: number): number {
    const sql = `DELETE FROM events WHERE seq IN (
      SELECT seq FROM events WHERE seq <= min(?, (SELECT max(seq) FROM events) - ?) ORDER BY seq LIMIT ?)`;
    return this.#run(sql, through - this.#shift, NEVER_TRIMMED, TRIM_BATCH);
  }

  #run(sql: string, ...values: unknown[]): number {
    return this.#database.prepare(sql).run(...values).changes;
  }
}
