// A damaged database goes from picket.db to salvaging.db, and to damaged.db once what it holds has been copied.
// The names are the whole state, so a kill at any moment leaves a step that the next start takes up.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { databasePath } from './database.ts';

export const salvagingPath = (dataDir: string): string => join(dataDir, 'salvaging.db');
export const damagedPath = (dataDir: string): string => join(dataDir, 'damaged.db');

function moveLog(from: string, to: string): void {
  if (existsSync(`${from}-wal`)) renameSync(`${from}-wal`, `${to}-wal`);
  rmSync(`${from}-shm`, { force: true });
}

function remove(path: string): void {
  for (const suffix of ['-shm', '-wal', '']) rmSync(path + suffix, { force: true });
}

/** Only the latest damaged database is kept. */
export function setAside(dataDir: string): void {
  remove(damagedPath(dataDir));
  endSalvage(dataDir);
  if (existsSync(databasePath(dataDir))) renameSync(databasePath(dataDir), salvagingPath(dataDir));
  moveLog(databasePath(dataDir), salvagingPath(dataDir));
}

/** Also finishes a move that was cut short. */
export function awaitsSalvage(dataDir: string): boolean {
  if (!existsSync(salvagingPath(dataDir))) return false;
  if (!existsSync(databasePath(dataDir))) moveLog(databasePath(dataDir), salvagingPath(dataDir));
  return true;
}

export function endSalvage(dataDir: string): void {
  if (!existsSync(salvagingPath(dataDir))) return;
  renameSync(salvagingPath(dataDir), damagedPath(dataDir));
  moveLog(salvagingPath(dataDir), damagedPath(dataDir));
}
