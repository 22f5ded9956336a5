import { type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import type { ReadingQueue } from '../../uplinks/uplink.ts';
import type { FrameReader } from './frame-reader.ts';
import { type StoredFrame, sizeInMemory } from './stored-frame.ts';

/** Saving a cursor costs a page, and one that is late only repeats a few seconds after a crash. */
const SAVE_EVERY: Milliseconds = 5 * SECOND;
const MOST_FRESH_BYTES = 1.5e6;

export interface ReleasableQueue extends ReadingQueue {
  /** Its cursor stays in the database, but holds no frames back. */
  release?(): void;
}

/** Each uplink's place in the stored frames. */
export class ReadingQueues {
  readonly #reader: FrameReader;
  readonly #newest: () => number;
  readonly #cursors = new Map<string, number>();
  /** Released cursors that are yet to be saved. */
  readonly #released = new Map<string, number>();
  readonly #listeners = new Set<() => void>();
  /** By uplink: the decoded batch that it is working through, which follows `after`. */
  readonly #batches = new Map<string, { after: number; frames: StoredFrame[] }>();
  /** The newest frames, with no gap, until every uplink has them. One that keeps up never reads the database. */
  #fresh: StoredFrame[] = [];
  #freshBytes = 0;
  #savedAt = -Infinity;

  constructor(reader: FrameReader, newest: () => number) {
    this.#reader = reader;
    this.#newest = newest;
  }

  open(name: string): ReleasableQueue {
    const saved = this.#cursors.get(name) ?? this.#released.get(name) ?? this.#reader.tables.tally(`cursor ${name}`);
    this.#cursors.set(name, Math.min(saved ?? Infinity, this.#newest()));
    this.#savedAt = -Infinity;
    return {
      delivered: () => this.#cursors.get(name) as number,
      newest: this.#newest,
      after: (seq, limit) => this.#after(name, seq, limit),
      acknowledge: (seq) => {
        this.#cursors.set(name, seq);
        this.#trimFresh();
      },
      release: () => {
        this.#released.set(name, this.#cursors.get(name) as number);
        this.#cursors.delete(name);
        this.#batches.delete(name);
      },
      watch: (listener) => {
        this.#listeners.add(listener);
        return () => this.#listeners.delete(listener);
      },
    };
  }

  deliveredSeq(): number {
    return Math.min(...this.#cursors.values());
  }

  /** Call inside a transaction. A value that has not changed writes nothing. */
  save(isLast = false): void {
    if (!isLast && performance.now() - this.#savedAt < SAVE_EVERY) return;
    this.#savedAt = performance.now();
    for (const [name, seq] of [...this.#released, ...this.#cursors])
      this.#reader.tables.setTally(`cursor ${name}`, seq);
    this.#released.clear();
  }

  /** Takes the frames of each commit. */
  offer(frames: readonly StoredFrame[]): void {
    for (const frame of frames) {
      this.#fresh.push(frame);
      this.#freshBytes += sizeInMemory(frame);
    }
    this.#trimFresh();
  }

  announce(): void {
    for (const listener of this.#listeners) listener();
  }

  /** Call when stored frames have changed. */
  forgetBatches(): void {
    this.#batches.clear();
    this.#fresh = [];
    this.#freshBytes = 0;
  }

  #trimFresh(): void {
    const fresh = this.#fresh;
    const delivered = this.deliveredSeq();
    let count = 0;
    while (count < fresh.length && (fresh[count].seq <= delivered || this.#freshBytes > MOST_FRESH_BYTES)) {
      this.#freshBytes -= sizeInMemory(fresh[count++]);
    }
    if (count > 0) fresh.splice(0, count);
  }

  #after(name: string, seq: number, limit: number): StoredFrame[] {
    const start = seq + 1 - (this.#fresh[0]?.seq ?? Infinity);
    if (start >= 0) {
      this.#batches.delete(name);
      return this.#fresh.slice(start, start + limit);
    }
    const kept = this.#batches.get(name);
    let frames = kept && seq >= kept.after ? kept.frames.filter((frame) => frame.seq > seq) : [];
    for (let after = seq; frames.length === 0 && after < this.#newest(); ) {
      ({ frames, through: after } = this.#reader.batch(after, this.#newest()));
    }
    if (frames.length > limit) this.#batches.set(name, { after: seq, frames });
    else this.#batches.delete(name);
    return frames.slice(0, limit);
  }
}
