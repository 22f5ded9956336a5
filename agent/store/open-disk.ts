import { statSync } from 'node:fs';
import { type Database, databasePath, openForWriting } from './database.ts';
import { isDiskFull } from './faults.ts';
import { readJournalState, renewJournal } from './journal-reader.ts';
import { witnessedSeq } from './journal-witness.ts';
import { checkLog } from './log-check.ts';
import type { Reserve } from './reserve.ts';
import { salvageJournal } from './salvage.ts';
import { readMeta, writeMeta } from './schema.ts';
import { awaitsSalvage } from './set-aside.ts';

export interface OpenDisk {
  readonly database: Database;
  /** Readings are still to be copied from a damaged database. */
  readonly isSalvaging: boolean;
  /** How many synced events the database no longer has. If any, it has been given a new journal id. */
  readonly missingEvents: number;
}

/** A copy may be older than what receivers have seen, and so is the mark that was copied with it. */
function renewIfCopied(database: Database): void {
  const { ino, birthtimeNs } = statSync(database.name, { bigint: true });
  const file = `${ino} ${birthtimeNs}`;
  const known = readMeta(database, 'file');
  if (known === file) return;
  if (known !== undefined) renewJournal(database);
  writeMeta(database, 'file', file);
}

function openOnce(dataDir: string): OpenDisk {
  const isSalvaging = awaitsSalvage(dataDir);
  checkLog(databasePath(dataDir));
  const database = openForWriting(dataDir, isSalvaging ? (target) => salvageJournal(dataDir, target) : renewJournal);
  try {
    const { id, seq } = readJournalState(database);
    const missingEvents = Math.max(0, witnessedSeq(dataDir, id) - seq);
    if (missingEvents > 0) database.transaction(renewJournal)(database);
    database.transaction(renewIfCopied)(database);
    return { database, isSalvaging, missingEvents };
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Opens the database with only such checks as take no time, drawing on the reserve if the disk is full. */
export function openDisk(dataDir: string, reserve: Reserve): OpenDisk {
  for (;;) {
    try {
      return openOnce(dataDir);
    } catch (error) {
      if (!isDiskFull(error) || !reserve.release()) throw error;
    }
  }
}
