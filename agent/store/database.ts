import { randomUUID } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { OperationError } from '../../foundation/errors.ts';
import { sqliteBinding, useAddonFolder } from '../native-addons.ts';
import { READINGS_SCHEMA } from './readings/schema.ts';

export type Database = Sqlite.Database;

const SCHEMA_VERSION = 1;

const SCHEMA = `
  CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
  ${READINGS_SCHEMA}
  CREATE TABLE events (seq INTEGER PRIMARY KEY, body TEXT NOT NULL);
  CREATE TABLE alarms (monitor TEXT PRIMARY KEY, body TEXT NOT NULL);
  CREATE TABLE cursors (name TEXT PRIMARY KEY, seq INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE states (name TEXT PRIMARY KEY, data BLOB NOT NULL);
`;

export function databasePath(dataDir: string): string {
  return join(dataDir, 'picket.db');
}

export function databaseBytes(dataDir: string): number {
  const sizeOf = (suffix: string): number =>
    statSync(databasePath(dataDir) + suffix, { throwIfNoEntry: false })?.size ?? 0;
  return sizeOf('') + sizeOf('-wal');
}

export function connect(dataDir: string, path: string, options: Sqlite.Options): Database {
  useAddonFolder(join(dataDir, 'native'));
  return new Sqlite(path, { ...options, nativeBinding: sqliteBinding() });
}

function schemaVersion(database: Database): number {
  const version = database.pragma('user_version', { simple: true }) as number;
  if (version <= SCHEMA_VERSION) return version;
  database.close();
  throw new OperationError(`${database.name} was written by a newer Picket (schema ${version}). Use that version.`);
}

export function openForWriting(dataDir: string): Database {
  const database = connect(dataDir, databasePath(dataDir), {});
  const isNew = schemaVersion(database) === 0;
  // Every commit rewrites whole pages, so small ones spare the SD card.
  if (isNew) database.exec('PRAGMA page_size = 512; PRAGMA auto_vacuum = INCREMENTAL');
  database.pragma('journal_mode = WAL');
  // Commits are not synced, since that would hold up polling. The store syncs the log from another thread.
  database.pragma('synchronous = NORMAL');
  database.pragma('wal_autocheckpoint = 8000');
  database.pragma('cache_size = -512');
  if (isNew) {
    database.transaction(() => {
      database.exec(SCHEMA);
      database.prepare("INSERT INTO meta VALUES ('journal', ?)").run(randomUUID());
      database.pragma(`user_version = ${SCHEMA_VERSION}`);
    })();
  }
  return database;
}

/** Works whether or not the agent runs. Undefined where no agent has run yet. */
export function openForReading(dataDir: string): Database | undefined {
  if (!existsSync(databasePath(dataDir))) return undefined;
  const database = connect(dataDir, databasePath(dataDir), { readonly: true });
  if (schemaVersion(database) > 0) return database;
  database.close();
  return undefined;
}
