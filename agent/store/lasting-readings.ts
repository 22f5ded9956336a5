import type { Frame } from '../../drivers/frame.ts';
import type { ReadingQueue } from '../uplinks/uplink.ts';
import type { Pending } from './commit-loop.ts';
import type { Database } from './database.ts';
import type { Losses } from './readings/losses.ts';
import type { ReleasableQueue } from './readings/reading-queues.ts';
import { Readings, type ReadingsParts } from './readings/readings.ts';
import { sizeInMemory } from './readings/stored-frame.ts';
import { Tables } from './readings/tables.ts';

const NO_LOSSES: Losses = { readings: 0, unsent: 0, summarised: 0, events: 0, unstored: 0 };
const MOST_WAITING_BYTES = 8e6;

export interface LastingParts extends ReadingsParts {
  readonly mayTidy: () => boolean;
  readonly onError: (error: unknown) => void;
}

/** Readings whose work between commits yields to checkpoints, and tells the store of damage that it meets. */
function watchedReadings(database: Database, parts: LastingParts): Readings {
  return new (class extends Readings {
    override tidy(): boolean {
      try {
        return parts.mayTidy() && super.tidy();
      } catch (error) {
        parts.onError(error);
        throw error;
      }
    }
  })(database, parts);
}

/** The readings as the agent sees them: there all the time, while databases fail, return or are replaced. */
export class LastingReadings implements Pending {
  readonly #parts: LastingParts;
  readonly #queues = new Map<string, ReleasableQueue | undefined>();
  readonly #listeners = new Set<() => void>();
  #readings: Readings | undefined;
  #tables: Tables | undefined;
  /** Since the last commit: handed to the next database if this one fails. */
  #waiting: Frame[] = [];
  #waitingBytes = 0;
  #corrections: Parameters<Readings['correct']>[] = [];
  #refused = 0;
  #unstored = 0;
  #committedSeq = 0;
  /** Added to a database's numbers so that `runningSeq` runs on. Frames up to `#floor` may have moved. */
  #shift = 0;
  #floor = 0;
  /** Once a number has been given out, a database that comes later cannot set the count. */
  #isCounting = false;
  #hasHadDatabase = false;
  /** Added to them for uplinks, so that a late acknowledgement cannot skip frames of another database. */
  #queueShift = 0;
  #storedSeq = 0;

  constructor(parts: LastingParts) {
    this.#parts = parts;
  }

  /** How much of the memory for uncommitted frames is taken, from 0 to 1. */
  get fullness(): number {
    return this.#waitingBytes / MOST_WAITING_BYTES;
  }

  add(frame: Frame): void {
    if (this.fullness > 1) {
      this.#refused += frame.values.length;
      return;
    }
    this.#waiting.push(frame);
    this.#waitingBytes += sizeInMemory(frame);
    this.#readings?.add(frame);
  }

  /** The last frame added, committed or not, as the database numbers it. */
  lastSeq(): number {
    return this.#committedSeq + this.#waiting.length - this.#shift;
  }

  /** The same frame, in the numbers that `correct` takes. They run on when the database is replaced. */
  runningSeq(): number {
    this.#isCounting = true;
    return this.#committedSeq + this.#waiting.length;
  }

  /** Those numbers would mean other frames after a restart. */
  get isRenumbered(): boolean {
    return !this.#hasHadDatabase || this.#shift !== 0;
  }

  keep(): void {
    this.#readings?.keep();
  }

  correct(afterSeq: number, throughSeq: number, offset: number): void {
    this.#corrections.push([afterSeq, throughSeq, offset]);
    this.#readings?.correct(Math.max(afterSeq, this.#floor) - this.#shift, throughSeq - this.#shift, offset);
  }

  makeRoom(): boolean {
    return this.#readings?.makeRoom() ?? false;
  }

  tidy(): boolean {
    return this.#readings?.tidy() ?? false;
  }

  health(): ReturnType<Readings['health']> {
    const { dropped, problem } = this.#guard(() => this.#readings?.health()) ?? { dropped: NO_LOSSES };
    return { dropped: { ...dropped, unstored: dropped.unstored + this.#refused }, problem };
  }

  /** Why compaction or retention fails, if it does. Unlike `health`, this asks nothing of the database. */
  get problem(): string | undefined {
    return this.#readings?.problem;
  }

  /** How many readings found no room in memory since this was last asked. */
  takeUnstored(): number {
    const count = this.#unstored;
    this.#unstored = 0;
    return count;
  }

  queue(name: string): ReadingQueue {
    this.#open(name);
    const inner = (): ReadingQueue | undefined => this.#queues.get(name);
    const delivered = (): number => this.#queueShift + (inner()?.delivered() ?? 0);
    return {
      delivered,
      newest: () => this.#queueShift + (inner()?.newest() ?? 0),
      after: (seq, limit) => {
        const shift = this.#queueShift;
        const from = shift === 0 ? seq : Math.max(seq, delivered()) - shift;
        const frames = this.#guard(() => inner()?.after(from, limit)) ?? [];
        return shift === 0 ? frames : frames.map((frame) => ({ ...frame, seq: frame.seq + shift }));
      },
      acknowledge: (seq) => {
        if (seq > delivered()) inner()?.acknowledge(seq - this.#queueShift);
      },
      watch: (listener) => {
        this.#listeners.add(listener);
        return () => this.#listeners.delete(listener);
      },
    };
  }

  /** The uplink no longer sends readings, so none are kept for it. */
  release(name: string): void {
    this.#queues.get(name)?.release?.();
    this.#queues.delete(name);
  }

  attach(database: Database): void {
    const readings = watchedReadings(database, this.#parts);
    const storedSeq = readings.lastSeq();
    if (!this.#isCounting && this.lastSeq() === 0) this.#committedSeq = storedSeq;
    this.#hasHadDatabase = true;
    if (storedSeq + this.#shift !== this.#committedSeq) this.#floor = this.#committedSeq;
    this.#shift = this.#committedSeq - storedSeq;
    if (this.#queues.size > 0) this.#queueShift += this.#storedSeq + 1;
    this.#storedSeq = storedSeq;
    this.#readings = readings;
    this.#tables = new Tables(database);
    for (const name of this.#queues.keys()) this.#open(name);
    for (const frame of this.#waiting) readings.add(frame);
    for (const correction of this.#corrections.splice(0)) this.correct(...correction);
  }

  detach(): void {
    this.#readings = this.#tables = undefined;
    for (const name of this.#queues.keys()) this.#queues.set(name, undefined);
  }

  write(): void {
    this.#readings?.write();
    this.#tables?.addTo('dropped unstored', this.#refused);
  }

  committed(): void {
    if (!this.#readings) return;
    const hasNewFrames = this.#waiting.length > 0;
    this.#committedSeq = this.runningSeq();
    this.#storedSeq = this.#committedSeq - this.#shift;
    this.#waiting = [];
    this.#corrections = [];
    this.#unstored += this.#refused;
    this.#waitingBytes = this.#refused = 0;
    this.#readings.committed();
    if (hasNewFrames) for (const listener of this.#listeners) listener();
  }

  close(): void {
    this.#readings?.close();
  }

  #open(name: string): void {
    this.#queues.set(
      name,
      this.#guard(() => this.#readings?.queue(name)),
    );
  }

  #guard<Value>(read: () => Value): Value | undefined {
    try {
      return read();
    } catch (error) {
      this.#parts.onError(error);
      return undefined;
    }
  }
}
