import { closeSync, openSync, writeSync } from 'node:fs';
import { connect, type Database } from './database.ts';
import { isRefusal } from './faults.ts';
import { migrate, shapePages } from './schema.ts';

export type Row = [rowid: number, ...columns: unknown[]];

/** Above every rowid in use. */
const TOP = 2 ** 48;
/** Past a damaged page, this many rowids are tried one by one before the steps grow. */
const CAREFUL_STEPS = 256;
const ROWS_PER_READ = 32;

function openTolerantly(dataDir: string, path: string): Database | undefined {
  const database = connect(dataDir, path, { readonly: true });
  try {
    // Also makes SQLite accept a file that is shorter than its header says.
    database.unsafeMode().pragma('writable_schema = ON');
    database.pragma('cell_size_check = ON');
    database.pragma('cache_size = -512');
    for (const table of ['events', 'alarms', 'cursors', 'tallies']) database.prepare(`SELECT * FROM ${table}`);
    return database;
  } catch (error) {
    database.close();
    if (isRefusal(error)) throw error;
    return undefined;
  }
}

/** The header and the list of tables are the same in every database of one version, so a new one can lend them. */
function graftSchema(dataDir: string, path: string, mostPages: number): void {
  const donor = connect(dataDir, ':memory:', {});
  shapePages(donor);
  migrate(donor, () => {});
  const pageBytes = donor.pragma('page_size', { simple: true }) as number;
  const sql = "SELECT pageno FROM dbstat WHERE name = 'sqlite_schema' ORDER BY pageno LIMIT ?";
  const pages = donor.prepare(sql).pluck().all(mostPages) as number[];
  const image = donor.serialize();
  donor.close();
  // The page count: zero makes SQLite go by the size of the file.
  image.writeUInt32BE(0, 28);
  const file = openSync(path, 'r+');
  try {
    for (const page of pages) writeSync(file, image, (page - 1) * pageBytes, pageBytes, (page - 1) * pageBytes);
  } finally {
    closeSync(file);
  }
}

/** Undefined if nothing can be made of the file. */
export function openDamaged(dataDir: string, path: string): Database | undefined {
  let database = openTolerantly(dataDir, path);
  for (const mostPages of [1, 1000]) {
    if (database) break;
    graftSchema(dataDir, path, mostPages);
    database = openTolerantly(dataDir, path);
  }
  return database;
}

/** Rows up to `from`, highest first, as far as they can be read. */
function readDown(database: Database, table: string, columns: string, from: number): { rows: Row[]; failed: boolean } {
  const rows: Row[] = [];
  try {
    const sql = `SELECT rowid, ${columns} FROM ${table} WHERE rowid <= ? ORDER BY rowid DESC LIMIT ${ROWS_PER_READ}`;
    for (const row of database.prepare(sql).raw().iterate(from) as Iterable<Row>) {
      if (row[0] > (rows.at(-1)?.[0] ?? from) || row[0] < 0) return { rows, failed: true };
      rows.push(row);
    }
    return { rows, failed: false };
  } catch {
    return { rows, failed: true };
  }
}

/** The highest rowid below `damaged` from which rows can be read again, or -1. */
function resumeBelow(damaged: number, isReadable: (rowid: number) => boolean): number {
  let bad = damaged;
  let good = damaged - 1;
  for (let step = 1; good >= 0 && !isReadable(good); step++) {
    bad = good;
    good -= step < CAREFUL_STEPS ? 1 : Math.ceil(Math.min(damaged - good, good + 1) / 16);
  }
  while (good >= 0 && bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    if (isReadable(middle)) good = middle;
    else bad = middle;
  }
  return good;
}

/** A table's rows in batches, newest first, stepping around damaged pages. */
export function* survivingRows(database: Database, table: string, columns: string): Generator<Row[]> {
  const read = (from: number): ReturnType<typeof readDown> => readDown(database, table, columns, from);
  for (let from = TOP; from >= 0; ) {
    const { rows, failed } = read(from);
    if (rows.length > 0) {
      yield rows;
      from = rows[rows.length - 1][0] - 1;
    } else if (failed) from = resumeBelow(from, (rowid) => read(rowid).rows.length > 0);
    else return;
  }
}
