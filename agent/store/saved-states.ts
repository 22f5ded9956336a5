import { deserialize, serialize } from 'node:v8';
import type { Milliseconds } from '../../foundation/duration.ts';
import type { Pending } from './commit-loop.ts';
import type { Database } from './database.ts';

export type StateKeeper = Pick<SavedStates, 'load' | 'save'>;

/** Holds one state's saves to 20 bytes a second, however large it is, to spare the SD card. */
const DELAY_PER_BYTE: Milliseconds = 50;

export function saveDelay(bytes: number, least: Milliseconds): Milliseconds {
  return Math.max(least, bytes * DELAY_PER_BYTE);
}

/** Plain data that a part wants back after a restart, such as a detector's memory. */
export class SavedStates implements Pending {
  readonly #database: Database;
  readonly #unwritten = new Map<string, Buffer>();

  constructor(database: Database) {
    this.#database = database;
  }

  load(name: string): unknown {
    const data = this.#database.prepare('SELECT data FROM states WHERE name = ?').pluck().get(name);
    return data ? deserialize(data as Buffer) : undefined;
  }

  /** Returns the size in bytes, so that the caller can save a large state less often. */
  save(name: string, state: unknown): number {
    const data = serialize(state);
    this.#unwritten.set(name, data);
    return data.length;
  }

  write(): void {
    for (const [name, data] of this.#unwritten)
      this.#database.prepare('REPLACE INTO states VALUES (?, ?)').run(name, data);
  }

  committed(): void {
    this.#unwritten.clear();
  }
}
