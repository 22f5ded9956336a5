import { constants, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { JournalMark } from './journal.ts';

// A file beside the database names the last synced event. It shows when the database has gone back in time,
// through a damaged log or a restored copy, and would give a number that receivers have seen to another event.

const witnessPath = (dataDir: string): string => join(dataDir, 'journal.mark');

/** Overwrites in place, which needs no free space. A witness that is behind or missing does no harm. */
export async function witness(dataDir: string, { id, seq }: JournalMark): Promise<void> {
  const flag = constants.O_WRONLY | constants.O_CREAT;
  await writeFile(witnessPath(dataDir), `${id} ${seq}`.padEnd(60), { flag }).catch(() => {});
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
