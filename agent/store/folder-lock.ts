import { accessSync, constants, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { OperationError } from '../../foundation/errors.ts';
import { systemReason } from '../../foundation/files.ts';
import { connect, type Database } from './database.ts';
import { isRefusal } from './faults.ts';

/**
 * Creates the data folder and claims it, returning the function that lets it go.
 * The claim is SQLite's lock on an empty file: the kernel drops it when the process dies, so it is never stale.
 * Throws an OperationError for what the user must mend, and the disk's own error when it refuses.
 */
export function lockFolder(dataDir: string): () => void {
  let lock: Database | undefined;
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o750 });
    accessSync(dataDir, constants.W_OK);
    lock = connect(dataDir, join(dataDir, 'agent.lock'), { timeout: 1000 });
    lock.pragma('journal_mode = MEMORY');
    lock.exec('BEGIN EXCLUSIVE');
    return () => lock?.close();
  } catch (error) {
    lock?.close();
    if (isRefusal(error)) throw error;
    throw new OperationError(
      (error as NodeJS.ErrnoException).code === 'SQLITE_BUSY'
        ? `Another agent is using ${dataDir}. Stop it, or give this one its own gateway.dataDir.`
        : `Cannot use the data folder ${dataDir}: ${systemReason(error)}. Check gateway.dataDir and its permissions.`,
    );
  }
}
