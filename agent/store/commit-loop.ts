import { setTimeout as sleep } from 'node:timers/promises';
import { type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { messageOf } from '../../foundation/errors.ts';
import { type Database, LOG_BYTES } from './database.ts';
import { isDamage, isDiskFull } from './faults.ts';
import type { Journal } from './journal.ts';
import { witness } from './journal-witness.ts';
import { RESERVE_BYTES, type Reserve } from './reserve.ts';
import { WriteAheadLog } from './write-ahead-log.ts';

const COMMIT_EVERY: Milliseconds = 900;
const SYNC_EVERY: Milliseconds = 7 * SECOND;
/** An alarm waits no longer than this for a disk that does not answer. */
const LONGEST_SYNC: Milliseconds = 15 * SECOND;
const RETRY_EVERY: Milliseconds = 2 * SECOND;
/** Only another program's long read transaction lets the log grow so far. */
const MOST_LOG_BYTES = 32 * LOG_BYTES;

/** A part of the store that holds changes in memory until the next commit. */
export interface Pending {
  /** Runs inside the transaction, and again in the next one if that fails. */
  write(): void;
  /** What `write` wrote is committed. */
  committed(): void;
}

export interface CommitParts {
  readonly dataDir: string;
  readonly journal: Journal;
  /** What gives way to events when the disk is full. */
  readonly bulk: readonly Pending[];
  readonly reserve: Reserve;
  /** Drops old readings. False if there are none. */
  readonly makeRoom: () => boolean;
  readonly onSynced: () => void;
  /** Not even events can be stored. The loop has stopped, and wants closing. */
  readonly onFault: (error: unknown) => void;
}

/** Gathers all writes into one short, unsynced commit a second, and waits for the disk only off the main thread. */
export class CommitLoop {
  readonly #write: (parts: readonly Pending[]) => void;
  readonly #parts: CommitParts;
  readonly #log: WriteAheadLog;
  readonly #timers: NodeJS.Timeout[] = [];
  #syncing: Promise<void> | undefined;
  #upkeep: Promise<void> | undefined;
  #upkeepAt = 0;
  #isHeld = false;
  #isFull = false;
  #isFinishing = false;
  #hasStopped = false;
  #problem: string | undefined;

  constructor(database: Database, parts: CommitParts) {
    this.#write = database.transaction((pending: readonly Pending[]) => {
      for (const part of pending) part.write();
    });
    this.#parts = parts;
    this.#log = new WriteAheadLog(database);
  }

  /** Why only events are being stored, if so. */
  get problem(): string | undefined {
    return this.#problem;
  }

  /** Whether anything may write between commits. */
  get isOpenToWrites(): boolean {
    return !this.#isHeld && !this.#isFull && !this.#hasStopped;
  }

  /** After a failed sync the kernel forgets which pages it owes the disk, so `rewritesLog` copies them all anew. */
  async start(rewritesLog: boolean): Promise<void> {
    this.#isHeld = true;
    await this.#patiently(this.#log.syncEverything());
    if (rewritesLog && !this.#hasStopped) {
      await this.#patiently(this.#checkpoint().catch((error) => isDiskFull(error) || Promise.reject(error)));
    }
    this.#isHeld = false;
    if (this.#hasStopped) return;
    this.#timers.push(setInterval(() => this.#tick(), COMMIT_EVERY));
    this.#timers.push(setInterval(() => this.sync(), SYNC_EVERY));
    this.#startUpkeep(() => this.#parts.reserve.refill());
    await this.sync();
  }

  /** Commits and syncs. One sync runs at a time, so a burst of events shares it. */
  sync(): Promise<void> {
    this.#syncing ??= this.#syncOnce().then(() => {
      this.#syncing = undefined;
      if (this.#parts.journal.unsynced > 0 && !this.#hasStopped) void this.sync();
      // Events commit between ticks, and a start may find the log full already.
      this.#keepUp();
    });
    return this.#syncing;
  }

  /** Commits ahead of the next tick. */
  hurry(): void {
    setImmediate(() => this.#commit());
  }

  /** For long work that writes outside commits: resolves once the log has room for more. */
  async drain(): Promise<void> {
    if (!this.#hasStopped && this.#log.bytes > LOG_BYTES) this.#startUpkeep(() => this.#checkpoint());
    await this.#upkeep;
  }

  /** Stores what is pending. Then comes `close`. */
  async finish(): Promise<void> {
    this.#isFinishing = true;
    this.#timers.forEach(clearInterval);
    await Promise.all([this.#upkeep, this.#syncing]);
    await this.sync();
  }

  close(): void {
    const isSound = !this.#hasStopped;
    this.halt();
    this.#log.close(isSound);
  }

  /** Writes nothing more, not even on closing. */
  halt(): void {
    this.#hasStopped = true;
    this.#timers.forEach(clearInterval);
  }

  fail(error: unknown): void {
    if (this.#hasStopped) return;
    this.halt();
    this.#parts.onFault(error);
  }

  #tick(): void {
    if (this.#commit()) this.#keepUp();
  }

  #keepUp(): void {
    if (this.#hasStopped || this.#isFinishing || performance.now() < this.#upkeepAt) return;
    if (this.#isFull) this.#startUpkeep(() => this.#findRoom());
    else void this.drain();
  }

  /** Whether at least the journal was committed. */
  #commit(): boolean {
    if (this.#isHeld || this.#hasStopped) return false;
    const { journal, bulk, reserve } = this.#parts;
    try {
      if (this.#log.bytes > MOST_LOG_BYTES) this.#problem = 'another program holds the database open in one long read';
      else if (!this.#isFull) {
        this.#transact([journal, ...bulk]);
        this.#problem = undefined;
        return true;
      }
    } catch (error) {
      if (isDamage(error)) this.fail(error);
      this.#note(error);
    }
    while (!this.#hasStopped) {
      try {
        this.#transact([journal]);
        return true;
      } catch (error) {
        if (!isDiskFull(error) || !reserve.release()) this.fail(error);
      }
    }
    return false;
  }

  #note(error: unknown): void {
    this.#isFull ||= isDiskFull(error);
    this.#problem = this.#isFull ? 'the disk is full' : messageOf(error);
  }

  #transact(parts: readonly Pending[]): void {
    this.#write(parts);
    for (const part of parts) part.committed();
  }

  async #syncOnce(): Promise<void> {
    // The events of one run of code share the commit.
    await undefined;
    while (this.#isHeld && !this.#hasStopped) await (this.#upkeep ?? sleep(10));
    const { dataDir, journal, onSynced } = this.#parts;
    if (!this.#commit()) return;
    const mark = journal.mark();
    const hasEvents = journal.unsynced > 0;
    await this.#patiently(this.#log.sync());
    if (this.#hasStopped) return;
    if (hasEvents) witness(dataDir, mark);
    journal.synced(mark);
    onSynced();
  }

  /** Settles in time and never rejects: an error or a silent disk fails the loop. */
  #patiently(work: Promise<unknown>): Promise<void> {
    return new Promise((resolve) => {
      const giveUp = (error: unknown): void => resolve(this.fail(error));
      const timer = setTimeout(giveUp, LONGEST_SYNC, new Error('the disk does not answer'));
      work.then(() => resolve(), giveUp).finally(() => clearTimeout(timer));
    });
  }

  #startUpkeep(work: () => Promise<unknown>): void {
    if (this.#upkeep) return;
    const attempt = work().catch((error) => (isDiskFull(error) ? this.#note(error) : Promise.reject(error)));
    this.#upkeep = attempt
      .catch((error) => this.fail(error))
      .then(() => {
        const wasHeld = this.#isHeld;
        this.#isHeld = false;
        this.#upkeep = undefined;
        if (this.#isFull) this.#upkeepAt = performance.now() + RETRY_EVERY;
        if (wasHeld) this.#commit();
      });
  }

  async #checkpoint(): Promise<void> {
    let watchdog: NodeJS.Timeout | undefined;
    const hold = (): void => {
      this.#commit();
      this.#isHeld = true;
      watchdog = setTimeout(() => this.fail(new Error('the disk does not answer')), LONGEST_SYNC);
    };
    await this.#log.checkpoint(hold).finally(() => clearTimeout(watchdog));
    // A reader has kept the log from starting again.
    if (!this.#hasStopped && this.#log.bytes > LOG_BYTES) this.#upkeepAt = performance.now() + RETRY_EVERY;
  }

  /** Deleting needs room in the log, and emptying the log needs room on the disk: half the reserve is lent for that. */
  async #findRoom(): Promise<void> {
    const { reserve, makeRoom } = this.#parts;
    if (await reserve.refill()) {
      this.#isFull = false;
      return;
    }
    for (;;) {
      try {
        await this.#checkpoint();
        if (!this.#hasStopped) makeRoom();
        return;
      } catch (error) {
        this.#isHeld = false;
        if (!isDiskFull(error) || !reserve.release(RESERVE_BYTES / 2)) throw error;
      }
    }
  }
}
