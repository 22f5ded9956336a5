import { closeSync, fsyncSync, openSync, statSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { HOUR } from '../../../foundation/duration.ts';
import { databaseOf, fill, repeat, START, signal } from '../filled-store.ts';

const NOISE = 0.001;

/** Stores W1's readings up to the present hour. `hoursFor` is given the bytes that one hour takes. */
export async function storeHistory(config: string, hoursFor: (bytesAnHour: number) => number): Promise<void> {
  const file = databaseOf(config);
  await fill(config, HOUR, (time, point) => Math.fround(signal(time, point, NOISE)));
  const database = new Sqlite(file);
  const sql = "SELECT sum(pgsize) FROM dbstat WHERE name GLOB '*blocks*' OR name GLOB '*summaries*'";
  const bytesAnHour = database.prepare(sql).pluck().get();
  database.close();
  const hours = hoursFor(Number(bytesAnHour));
  repeat(config, hours, HOUR);
  moveTimes(file, (Math.floor(Date.now() / HOUR) - hours) * HOUR - START);
}

function moveTimes(file: string, offset: number): void {
  const database = new Sqlite(file);
  database.prepare('UPDATE segments SET first_time = first_time + ?, last_time = last_time + ?').run(offset, offset);
  database.close();
  // Otherwise the agent's first sync would pay for all of this.
  const descriptor = openSync(file, 'r');
  fsyncSync(descriptor);
  closeSync(descriptor);
}

export const storedBytes = (config: string): number => statSync(databaseOf(config)).size;
