import type { Frame } from '../../../drivers/frame.ts';
import { DAY, MINUTE, type Milliseconds } from '../../../foundation/duration.ts';
import { messageOf } from '../../../foundation/errors.ts';
import type { Log } from '../../../foundation/log.ts';
import type { ReadingQueue } from '../../uplinks/uplink.ts';
import type { Pending } from '../commit-loop.ts';
import type { Database } from '../database.ts';
import { FrameReader } from './frame-reader.ts';
import { describeLosses, type Losses, lossesOf, takeUnreportedLosses } from './losses.ts';
import { ReadingQueues } from './reading-queues.ts';
import { RecentFrames } from './recent-frames.ts';
import { type Limits, Retention } from './retention.ts';
import { sizeInMemory } from './stored-frame.ts';
import type { Tables } from './tables.ts';

/** Frames wait in memory while the disk refuses them, up to about 8 MB. */
const MOST_WAITING_BYTES = 8e6;
/** Something else may fill the disk while no segment ends. */
const CHECK_SPACE_EVERY: Milliseconds = MINUTE;
const REPORT_EVERY: Milliseconds = DAY;

export interface ReadingsParts {
  readonly limits: Limits;
  readonly log: Log;
  /** Journals an event. */
  readonly report: (type: string, message: string) => void;
  /** Deletes a batch of events that every uplink has, and returns how many. */
  readonly trimEvents: () => number;
}

/** Stores frames, and between polls compacts them and keeps them within their limits. */
export class Readings implements Pending {
  readonly #tables: Tables;
  readonly #parts: ReadingsParts;
  readonly #recent: RecentFrames;
  readonly #queues: ReadingQueues;
  readonly #retention: Retention;
  #waiting: Frame[] = [];
  #waitingBytes = 0;
  #unstored = 0;
  #keeps: [seq: number, time: number][] = [];
  #corrections: [afterSeq: number, throughSeq: number, offset: number][] = [];
  #lastTime = 0;
  #upkeep?: NodeJS.Immediate;
  #spaceCheckedAt = -Infinity;
  #reportedAt = -Infinity;
  #problem?: string;

  constructor(database: Database, parts: ReadingsParts) {
    const reader = new FrameReader(database);
    this.#tables = reader.tables;
    this.#parts = parts;
    this.#recent = new RecentFrames(this.#tables);
    this.#queues = new ReadingQueues(reader, () => this.#recent.newestSeq);
    const deliveredSeq = (): number => this.#queues.deliveredSeq();
    this.#retention = new Retention(this.#tables, parts.limits, { trimEvents: parts.trimEvents, deliveredSeq });
  }

  add(frame: Frame): void {
    this.#lastTime = frame.time;
    if (this.#waitingBytes > MOST_WAITING_BYTES) {
      this.#unstored += frame.values.length;
      return;
    }
    this.#waiting.push(frame);
    this.#waitingBytes += sizeInMemory(frame);
  }

  /** The last frame added, committed or not. */
  lastSeq(): number {
    return this.#recent.newestSeq + this.#waiting.length;
  }

  /** The readings around the latest frame are the last to be dropped. */
  keep(): void {
    if (this.#keeps.at(-1)?.[0] !== this.lastSeq()) this.#keeps.push([this.lastSeq(), this.#lastTime]);
  }

  /** With the next commit, moves these frames' times and marks them as right. Each end is at a start or a step. */
  correct(afterSeq: number, throughSeq: number, offset: number): void {
    this.#corrections.push([afterSeq, throughSeq, Math.round(offset)]);
  }

  queue(name: string): ReadingQueue {
    return this.#queues.open(name);
  }

  /** Drops the oldest readings now. False if nothing can go. */
  makeRoom(): boolean {
    return this.#retention.makeRoom();
  }

  get problem(): string | undefined {
    return this.#problem;
  }

  health(): { dropped: Losses; problem?: string } {
    const dropped = lossesOf(this.#tables);
    return { dropped: { ...dropped, unstored: dropped.unstored + this.#unstored }, problem: this.#problem };
  }

  write(): void {
    const tables = this.#tables;
    this.#recent.write(this.#waiting);
    for (const keep of this.#keeps) tables.run('REPLACE INTO keeps VALUES (?, ?)', ...keep);
    for (const [after, through, offset] of this.#corrections) {
      const range = { after, through, offset };
      const inRange = 'seq > @after AND seq <= @through';
      tables.run(`UPDATE frames SET time = time + @offset, unsynchronised = 0 WHERE ${inRange}`, range);
      tables.run(`UPDATE keeps SET time = time + @offset WHERE ${inRange}`, range);
      tables.run(
        `UPDATE segments SET first_time = first_time + @offset, last_time = last_time + @offset, unsynchronised = 0
         WHERE last_seq > @after AND last_seq <= @through`,
        range,
      );
    }
    tables.addTo('dropped unstored', this.#unstored);
    this.#queues.save();
  }

  committed(): void {
    const hasNewFrames = this.#waiting.length > 0;
    this.#queues.offer(this.#recent.committed());
    if (this.#corrections.length > 0) {
      this.#recent.reload();
      this.#queues.forgetBatches();
    }
    if (this.#unstored > 0) this.#spaceCheckedAt = this.#reportedAt = -Infinity;
    this.#waiting = [];
    this.#keeps = [];
    this.#corrections = [];
    this.#waitingBytes = this.#unstored = 0;
    this.#scheduleUpkeep();
    if (hasNewFrames) this.#queues.announce();
  }

  /** Does one short piece of compaction or retention. False when there is none to do. */
  tidy(): boolean {
    const now = performance.now();
    if (this.#recent.step()) {
      this.#spaceCheckedAt = -Infinity;
      return true;
    }
    if (now - this.#spaceCheckedAt < CHECK_SPACE_EVERY) return false;
    if (this.#retention.step()) return true;
    this.#spaceCheckedAt = now;
    const losses = now - this.#reportedAt < REPORT_EVERY ? '' : describeLosses(takeUnreportedLosses(this.#tables));
    if (losses) {
      this.#reportedAt = now;
      this.#parts.report('store.dropped', `The store is short of space: ${losses}`);
    }
    return false;
  }

  /** Call after the last commit. Compacts the remaining rows, so that a stopped store holds none. */
  close(): void {
    clearImmediate(this.#upkeep);
    this.#attempt(() => {
      this.#queues.save(true);
      this.#recent.endSegment();
      while (this.#recent.step());
      this.#tables.run('DELETE FROM frames');
      this.#tables.database.exec('PRAGMA incremental_vacuum(8000)');
      return false;
    });
  }

  #scheduleUpkeep(): void {
    this.#upkeep ??= setImmediate(() => {
      this.#upkeep = undefined;
      if (this.#attempt(() => this.tidy())) this.#scheduleUpkeep();
    });
  }

  /** Upkeep that fails loses nothing, and is tried again after the next commit. */
  #attempt(work: () => boolean): boolean {
    if (!this.#tables.database.open) return false;
    try {
      const hasMore = work();
      if (!hasMore) this.#problem = undefined;
      return hasMore;
    } catch (error) {
      if (!this.#problem) this.#parts.log.warn(`Cannot compact or trim the store: ${messageOf(error)}.`);
      this.#problem = messageOf(error);
      return false;
    }
  }
}
