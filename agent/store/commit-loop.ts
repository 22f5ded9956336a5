import { open } from 'node:fs/promises';
import { type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { messageOf } from '../../foundation/errors.ts';
import type { Log } from '../../foundation/log.ts';
import type { Database } from './database.ts';

const COMMIT_EVERY: Milliseconds = 900;
const SYNC_EVERY: Milliseconds = 8 * SECOND;

/** A part of the store that holds changes in memory until the next commit. */
export interface Pending {
  /** Runs inside the transaction, and again in the next one if that fails. */
  write(): void;
  /** What `write` wrote is committed. */
  committed(): void;
}

export interface CommitLoop {
  /** Commits now and syncs. Resolves to whether everything pending is now on the disk. */
  sync(): Promise<boolean>;
  /** Why the last commit or sync failed, if it did. */
  problem(): string | undefined;
  stop(): Promise<void>;
}

/** Gathers all writes into one short, unsynced commit a second, and syncs the log off the main thread. */
export async function startCommitLoop(database: Database, parts: readonly Pending[], log: Log): Promise<CommitLoop> {
  // SQLite keeps no lock on this file, so closing our handle cannot release one.
  const logFile = await open(`${database.name}-wal`, 'r');
  const writeAll = database.transaction(() => {
    for (const part of parts) part.write();
  });
  let problem: string | undefined;

  const fail = (error: unknown): false => {
    if (!problem) log.error(`Cannot write to ${database.name}: ${messageOf(error)}. Check the disk.`);
    problem = messageOf(error);
    return false;
  };
  const commit = (): boolean => {
    try {
      writeAll();
    } catch (error) {
      return fail(error);
    }
    for (const part of parts) part.committed();
    problem = undefined;
    return true;
  };
  const sync = async (): Promise<boolean> => commit() && logFile.datasync().then(() => true, fail);

  const timers = [setInterval(commit, COMMIT_EVERY), setInterval(sync, SYNC_EVERY)];
  return {
    sync,
    problem: () => problem,
    async stop() {
      timers.forEach(clearInterval);
      await sync();
      await logFile.close();
    },
  };
}
