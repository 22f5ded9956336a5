import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { messageOf, OperationError } from '../../foundation/errors.ts';
import { sqliteBinding, useAddonFolder } from '../native-addons.ts';
import { isDamage } from './faults.ts';
import { renewJournal } from './journal-reader.ts';
import { leastReader, migrate, shapePages } from './schema.ts';

export type Database = Sqlite.Database;

/** The write-ahead log is checkpointed once it outgrows this, and is then cut back to it. */
export const LOG_BYTES = 4e6;

export function databasePath(dataDir: string): string {
  return join(dataDir, 'picket.db');
}

export function fileBytes(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

export function databaseBytes(dataDir: string): number {
  return fileBytes(databasePath(dataDir)) + fileBytes(`${databasePath(dataDir)}-wal`);
}

export function connect(dataDir: string, path: string, options: Sqlite.Options): Database {
  useAddonFolder(join(dataDir, 'native'));
  return new Sqlite(path, { ...options, nativeBinding: sqliteBinding() });
}

/** `fill` gives a new database its first rows. Only the caller that holds the folder's lock may write. */
export function openForWriting(dataDir: string, fill: (database: Database) => void = renewJournal): Database {
  const database = connect(dataDir, databasePath(dataDir), { timeout: 200 });
  try {
    if (leastReader(database) === 0 && fileBytes(database.name) === 0) shapePages(database);
    database.pragma('journal_mode = WAL');
    database.pragma('synchronous = NORMAL');
    database.pragma('cache_size = -512');
    database.pragma(`journal_size_limit = ${LOG_BYTES}`);
    migrate(database, () => fill(database));
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Throws SQLite's own errors. Undefined where no agent has run yet. */
export function connectReader(dataDir: string): Database | undefined {
  if (!existsSync(databasePath(dataDir))) return undefined;
  const database = connect(dataDir, databasePath(dataDir), { readonly: true });
  let hasSchema = false;
  try {
    hasSchema = leastReader(database) > 0;
  } finally {
    if (!hasSchema) database.close();
  }
  return hasSchema ? database : undefined;
}

/**
 * Works whether or not the agent runs. Undefined where no agent has run yet.
 * Read in short transactions: the log cannot start again while one is open.
 */
export function openForReading(dataDir: string): Database | undefined {
  try {
    return connectReader(dataDir);
  } catch (error) {
    if (error instanceof OperationError) throw error;
    const advice = isDamage(error) ? 'The agent salvages it when it starts.' : 'Check the disk and the permissions.';
    throw new OperationError(`Cannot read ${databasePath(dataDir)}: ${messageOf(error)}. ${advice}`);
  }
}
