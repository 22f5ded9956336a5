import { closeSync, constants, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { JournalMark } from './journal.ts';

// A file beside the database names the last synced event. It shows when the database has gone back in time,
// through a damaged log or a restored copy, and would give a number that receivers have seen to another event.

const witnessPath = (dataDir: string): string => join(dataDir, 'journal.mark');

/** Overwrites in place, which needs no free space. It is unsynced like a commit, so it needs no other thread either. */
export function witness(dataDir: string, { id, seq }: JournalMark): void {
  try {
    const file = openSync(witnessPath(dataDir), constants.O_WRONLY | constants.O_CREAT);
    try {
      writeSync(file, `${id} ${seq}`.padEnd(60));
    } finally {
      closeSync(file);
    }
  } catch {
    // A witness that is behind or missing does no harm.
  }
}

/** The number of the last event that was synced under this id, or 0 if that is not known. */
export function witnessedSeq(dataDir: string, id: string): number {
  try {
    const [witnessedId, seq] = readFileSync(witnessPath(dataDir), 'latin1').split(' ');
    return (witnessedId === id && Number(seq)) || 0;
  } catch {
    return 0;
  }
}
