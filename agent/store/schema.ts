import { OperationError } from '../../foundation/errors.ts';
import { handover } from '../updates/handover.ts';
import type { Database } from './database.ts';
import { EPISODE_INDEXES } from './episode-indexes.ts';
import { DamageError, isDiskFull } from './faults.ts';
import { READINGS_SCHEMA } from './readings/schema.ts';

export interface Migration {
  readonly sql: string;
  /** Older releases can still read and write the database, so a rollback keeps working. */
  readonly onlyAdds?: boolean;
  /** It only makes queries faster, so on a full disk it waits for a later start. */
  readonly mayWait?: boolean;
}

/** A database's version is how many of these it has had. Append only. */
export const MIGRATIONS: readonly Migration[] = [
  {
    sql: `
      CREATE TABLE meta (key TEXT NOT NULL UNIQUE, value NOT NULL);
      -- seq is a position that rises through all journal ids. An event's own number is in its body.
      CREATE TABLE events (seq INTEGER PRIMARY KEY, body TEXT NOT NULL);
      CREATE TABLE alarms (monitor TEXT PRIMARY KEY, body TEXT NOT NULL);
      CREATE TABLE cursors (name TEXT PRIMARY KEY, seq INTEGER NOT NULL);
      CREATE TABLE states (name TEXT PRIMARY KEY, data BLOB NOT NULL);
      ${READINGS_SCHEMA}`,
  },
  { sql: EPISODE_INDEXES, onlyAdds: true, mayWait: true },
];

/** A larger number in the header is noise, and no release's version. */
const LAST_POSSIBLE_VERSION = 9999;

export class NewerSchemaError extends OperationError {}

export function readMeta(database: Database, key: string): unknown {
  return database.prepare('SELECT value FROM meta WHERE key = ?').pluck().get(key);
}

export function writeMeta(database: Database, key: string, value: string | number): void {
  database.prepare('INSERT INTO meta VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value').run(key, value);
}

/**
 * The least version that can use this database, or 0 for an empty one.
 * It is kept in the header, which can be read even if a newer release's tables cannot.
 */
export function leastReader(database: Database, migrations = MIGRATIONS): number {
  const least = database.pragma('user_version', { simple: true }) as number;
  if (least < 0 || least > LAST_POSSIBLE_VERSION) throw new DamageError('its header is damaged');
  if (least <= migrations.length) return least;
  throw new NewerSchemaError(`${database.name} was written by a newer Picket (schema ${least}). Use that version.`);
}

/** Must come before the first write. Every commit rewrites whole pages, so small ones spare the SD card. */
export function shapePages(database: Database): void {
  database.pragma('page_size = 512');
  database.pragma('auto_vacuum = INCREMENTAL');
}

function versionOf(database: Database, least: number): number {
  const hasTables = database.prepare('SELECT count(*) FROM sqlite_schema').pluck().get() !== 0;
  if (least === 0 && !hasTables) return 0;
  const version = least > 0 && hasTables && readMeta(database, 'version');
  if (typeof version !== 'number') throw new DamageError('it has no schema version');
  return version;
}

/**
 * Applies the missing migrations, all or none. `fill` gives a new database its first rows in the same transaction.
 * A release on trial stops before one that does not only add, so code must cope with waiting for such a migration.
 */
export function migrate(database: Database, fill: () => void, known = MIGRATIONS): void {
  const version = versionOf(database, leastReader(database, known));
  const barrier = handover()?.trial
    ? known.findIndex(({ onlyAdds }, index) => index >= Math.max(1, version) && !onlyAdds)
    : -1;
  const migrations = barrier < 0 ? known : known.slice(0, barrier);
  if (version >= migrations.length) return;
  const apply = database.transaction(() => {
    for (const { sql } of migrations.slice(version)) database.exec(sql);
    writeMeta(database, 'version', migrations.length);
    database.pragma(`user_version = ${migrations.findLastIndex(({ onlyAdds }) => !onlyAdds) + 1}`);
    if (version === 0) fill();
  });
  try {
    apply();
  } catch (error) {
    if (!isDiskFull(error) || !migrations.slice(version).every(({ mayWait }) => mayWait)) throw error;
  }
}
