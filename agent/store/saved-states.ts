import { deserialize, serialize } from 'node:v8';
import { DAY, type Milliseconds } from '../../foundation/duration.ts';
import type { Pending } from './commit-loop.ts';
import type { Database } from './database.ts';

export type StateKeeper = Pick<SavedStates, 'load' | 'save'>;

/** Holds one state's saves to 20 bytes a second, however large it is, to spare the SD card. */
const DELAY_PER_BYTE: Milliseconds = 50;
/** A monitor that is left out of the config for a short while finds its state again. */
const FORGET_UNUSED_AFTER: Milliseconds = 7 * DAY;

/** States named so are records of single alarms. Only the newest are kept, used or not. */
export const TRACE_PREFIX = 'trace ';
export const MOST_TRACES = 300;
const IS_TRACE = `name GLOB '${TRACE_PREFIX}*'`;

export function saveDelay(bytes: number, least: Milliseconds): Milliseconds {
  return Math.max(least, bytes * DELAY_PER_BYTE);
}

/** Plain data that a part wants back after a restart, such as a detector's memory. */
export class SavedStates implements Pending {
  readonly #onReadError: (error: unknown) => void;
  readonly #unwritten = new Map<string, Buffer>();
  readonly #used = new Set<string>();
  #database: Database | undefined;
  #forgetAt = performance.now() + FORGET_UNUSED_AFTER;

  constructor(onReadError: (error: unknown) => void) {
    this.#onReadError = onReadError;
  }

  use(database: Database | undefined): void {
    this.#database = database;
  }

  /** Undefined if there is none, or it cannot be read or decoded. */
  load(name: string): unknown {
    if (!name.startsWith(TRACE_PREFIX)) this.#used.add(name);
    const data = this.#unwritten.get(name) ?? this.#read(name);
    try {
      return data && deserialize(data);
    } catch {
      return undefined;
    }
  }

  /** Returns the size in bytes, so that the caller can save a large state less often. */
  save(name: string, state: unknown): number {
    const data = serialize(state);
    this.#unwritten.set(name, data);
    if (!name.startsWith(TRACE_PREFIX)) this.#used.add(name);
    else for (const old of this.#unwrittenTraces().slice(0, -MOST_TRACES)) this.#unwritten.delete(old);
    return data.length;
  }

  write(): void {
    const run = (sql: string, ...values: unknown[]): unknown => this.#database?.prepare(sql).run(...values);
    for (const [name, data] of this.#unwritten) {
      run('INSERT INTO states VALUES (?, ?) ON CONFLICT DO UPDATE SET data = excluded.data', name, data);
    }
    if (this.#unwritten.size > 0 && this.#unwrittenTraces().length > 0) {
      const old = `SELECT rowid FROM states WHERE ${IS_TRACE} ORDER BY rowid DESC LIMIT -1 OFFSET ${MOST_TRACES}`;
      run(`DELETE FROM states WHERE rowid IN (${old})`);
    }
    if (performance.now() < this.#forgetAt) return;
    this.#forgetAt = Infinity;
    run(
      `DELETE FROM states WHERE NOT ${IS_TRACE} AND name NOT IN (SELECT value FROM json_each(?))`,
      JSON.stringify([...this.#used]),
    );
  }

  committed(): void {
    this.#unwritten.clear();
  }

  #unwrittenTraces(): string[] {
    return [...this.#unwritten.keys()].filter((name) => name.startsWith(TRACE_PREFIX));
  }

  #read(name: string): Buffer | undefined {
    try {
      return this.#database?.prepare('SELECT data FROM states WHERE name = ?').pluck().get(name) as Buffer | undefined;
    } catch (error) {
      this.#onReadError(error);
      return undefined;
    }
  }
}
