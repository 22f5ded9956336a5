import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Milliseconds } from '../../foundation/duration.ts';
import { openDamaged, survivingRows } from './damaged-database.ts';
import type { Database } from './database.ts';
import { renewJournal } from './journal-reader.ts';
import { repairReadings } from './readings/schema.ts';
import { salvagingPath } from './set-aside.ts';

/** For each table, what a row must satisfy to be believed. */
const JOURNAL_TABLES: Record<string, string> = {
  events: 'json_valid(body)',
  alarms: 'json_valid(body)',
  cursors: "typeof(seq) = 'integer' AND seq BETWEEN 0 AND 1e12",
  states: 'TRUE',
};
const READING_TABLES: Record<string, string> = {
  layouts: 'json_valid(points)',
  tallies: "typeof(value) = 'integer'",
  segments: 'first_seq <= last_seq',
  keeps: 'TRUE',
  frames: "typeof(data) = 'blob'",
  summaries: "typeof(data) = 'blob'",
  blocks: "typeof(data) = 'blob'",
};
const SLICE: Milliseconds = 10;

/** Pauses after each batch. Copying a row again changes nothing, so an interrupted salvage can start over. */
function* copy(source: Database, target: Database, tables: Record<string, string>): Generator<void> {
  for (const [table, isSound] of Object.entries(tables)) {
    const names = (target.pragma(`table_info(${table})`) as { name: string }[]).map(({ name }) => name);
    const columns = names.join(', ');
    const insert = target.prepare(
      `INSERT OR IGNORE INTO ${table} (rowid, ${columns}) VALUES (?${', ?'.repeat(names.length)})`,
    );
    for (const rows of survivingRows(source, table, `${columns}, ${isSound}`)) {
      for (const row of rows) if (row.pop()) insert.run(row);
      yield;
    }
  }
}

/** Fills a new database with the events, standing alarms, cursors and saved states that can still be read. */
export function salvageJournal(dataDir: string, target: Database): void {
  const source = openDamaged(dataDir, salvagingPath(dataDir));
  try {
    if (source) for (const _ of copy(source, target, JOURNAL_TABLES));
  } finally {
    source?.close();
  }
  renewJournal(target);
}

/**
 * Copies readings, newest first, in short slices. Before each it awaits `mayGoOn`.
 * Resolves to whether it got through all that can be read.
 */
export async function salvageReadings(
  dataDir: string,
  target: Database,
  mayGoOn: () => Promise<boolean>,
): Promise<boolean> {
  const source = openDamaged(dataDir, salvagingPath(dataDir));
  if (!source) return true;
  const steps = copy(source, target, READING_TABLES);
  const copySlice = target.transaction((): boolean => {
    for (const end = performance.now() + SLICE; performance.now() < end; ) if (steps.next().done) return true;
    return false;
  });
  let isDone = false;
  try {
    while (!isDone && (await mayGoOn())) {
      isDone = copySlice();
      await nextTurn();
    }
  } finally {
    source.close();
  }
  if (target.open) target.transaction(repairReadings)(target);
  return isDone;
}
