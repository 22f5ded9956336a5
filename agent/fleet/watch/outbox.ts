import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { messageOf, OperationError } from '../../../foundation/errors.ts';
import type { Event } from '../../alarms/event.ts';
import { connect, type Database } from '../../store/database.ts';
import type { EventQueue, JournalEntry } from '../../uplinks/uplink.ts';

/** Delivered events stay, so that a repeat is known for one. */
const MOST_DELIVERED_KEPT = 100_000;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS outbox (seq INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, added INTEGER, body TEXT);
  CREATE TABLE IF NOT EXISTS saved (name TEXT PRIMARY KEY, value)`;

/** One for each broker, by its host and port. */
export function defaultFolder(address: string): string {
  const base = process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state');
  return join(base, 'picket', `watch-${address.replace(/[^\w.-]+/g, '-')}`);
}

/**
 * The events that are owed to the webhook, and the watcher's state. Both reach the disk in one transaction, and no
 * event is offered before that: after a crash, whatever was not kept is worked out again, and was never sent.
 */
export class Outbox<State> implements EventQueue {
  readonly state: State;
  readonly path: string;
  readonly #database: Database;
  readonly #listeners = new Set<() => void>();
  #delivered: number;
  #committed: number;
  #newest: number;

  constructor(folder: string, fresh: State) {
    this.path = join(folder, 'watch.db');
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      this.#database = connect(folder, this.path, { timeout: 1000 });
      // The lock keeps a second watcher out, and dies with the process.
      this.#database.exec('PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL');
      this.#database.exec(`${SCHEMA}; BEGIN IMMEDIATE`);
      const state = this.#value<Buffer>("SELECT value FROM saved WHERE name = 'state'");
      this.state = state ? deserialize(state) : fresh;
      this.#delivered = this.#value<number>("SELECT value FROM saved WHERE name = 'delivered'") ?? 0;
      this.#committed = this.#newest = this.#value<number>('SELECT max(seq) FROM outbox') ?? 0;
    } catch (error) {
      throw new OperationError(
        (error as NodeJS.ErrnoException).code === 'SQLITE_BUSY'
          ? `Another watcher is using ${folder}. Stop it, or give this one its own --state.`
          : `Cannot use ${this.path}: ${messageOf(error)}. Check the folder, or give another as --state.`,
      );
    }
  }

  get hasUnsaved(): boolean {
    return this.#newest > this.#committed;
  }

  has(key: string): boolean {
    return this.#value('SELECT 1 FROM outbox WHERE key = ?', key) !== undefined;
  }

  add(key: string, event: Event): void {
    const insert = this.#database.prepare('INSERT INTO outbox VALUES (NULL, ?, ?, ?)');
    this.#newest = Number(insert.run(key, Date.now(), JSON.stringify(event)).lastInsertRowid);
  }

  /** By this machine's clock. */
  addedAt(seq: number): number {
    return this.#value<number>('SELECT added FROM outbox WHERE seq = ?', seq) ?? Date.now();
  }

  /** The state is large in a large fleet. It may be left for later unless it has caused an event. */
  save(withState = true): void {
    const isNews = this.hasUnsaved;
    const keep = this.#database.prepare('REPLACE INTO saved VALUES (?, ?)');
    if (withState || isNews) keep.run('state', serialize(this.state));
    keep.run('delivered', this.#delivered);
    this.#database.prepare('DELETE FROM outbox WHERE seq <= ?').run(this.#delivered - MOST_DELIVERED_KEPT);
    this.#database.exec('COMMIT; BEGIN');
    this.#committed = this.#newest;
    if (isNews) for (const listener of this.#listeners) queueMicrotask(listener);
  }

  delivered(): number {
    return this.#delivered;
  }

  after(seq: number, limit: number): JournalEntry[] {
    const select = this.#database.prepare('SELECT seq, body FROM outbox WHERE seq > ? AND seq <= ? LIMIT ?');
    return select.all(seq, this.#committed, limit) as JournalEntry[];
  }

  acknowledge(seq: number): void {
    this.#delivered = seq;
    this.save(false);
  }

  watch(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  close(): void {
    this.save();
    this.#database.close();
  }

  #value<Value>(sql: string, ...values: unknown[]): Value | undefined {
    const select = this.#database.prepare(sql).pluck();
    return select.get(...values) as Value | undefined;
  }
}
