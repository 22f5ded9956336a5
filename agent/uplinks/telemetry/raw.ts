import type { Bytes } from '../../../foundation/byte-size.ts';
import type { StoredFrame } from '../../store/readings/stored-frame.ts';
import type { ReadingQueue } from '../uplink.ts';
import { type Batch, type BatchSource, FRAMES_PER_READ, halve, type Origin, type Piece } from './batch.ts';
import { type Columns, rawMessage } from './raw-message.ts';

/** A frame's `seq` and offset cost about as much as this many values. */
const VALUES_PER_FRAME = 2;

/** Every reading, as a column for each point, so that a name is sent once in a message. */
export class RawBatches implements BatchSource {
  readonly #readings: ReadingQueue;
  readonly #origin: () => Origin;
  #lastRead: number;
  /** Read from the store and not yet in a batch. */
  #ahead: StoredFrame[] = [];
  /** As in the last message, with names and all. */
  #bytesPerValue = 16;
  #bytesPerFrame = 0;

  constructor(readings: ReadingQueue, origin: () => Origin) {
    this.#readings = readings;
    this.#origin = origin;
    this.#lastRead = readings.delivered();
  }

  next(about: Bytes): Batch | undefined {
    const wanted = about / this.#bytesPerValue;
    let count = 0;
    let values = 0;
    while (values < wanted && (count < this.#ahead.length || this.#readMore())) {
      values += this.#ahead[count++].values.length + VALUES_PER_FRAME;
    }
    if (count === 0) return undefined;
    const frames = this.#ahead.splice(0, count);
    const piece = pieceOf(this.#origin(), frames);
    this.#bytesPerValue = piece.payload.length / values;
    this.#bytesPerFrame = piece.payload.length / count;
    return { pieces: [piece], through: frames[count - 1].seq, caughtUp: values < wanted };
  }

  hasWaiting(bytes: Bytes): boolean {
    return (this.#readings.newest() - this.#readings.delivered()) * this.#bytesPerFrame >= bytes;
  }

  #readMore(): boolean {
    const frames = this.#readings.after(this.#lastRead, FRAMES_PER_READ);
    this.#ahead.push(...frames);
    this.#lastRead = frames.at(-1)?.seq ?? this.#lastRead;
    return frames.length > 0;
  }
}

function pieceOf(origin: Origin, frames: readonly StoredFrame[], columns?: Columns): Piece {
  return {
    payload: rawMessage(origin, frames, columns),
    halves() {
      if (frames.length > 1) {
        const [earlier, later] = halve(frames);
        return [pieceOf(origin, earlier), pieceOf(origin, later)];
      }
      const { start, end } = columns ?? { start: 0, end: frames[0].values.length };
      if (end - start < 2) return undefined;
      const middle = Math.ceil((start + end) / 2);
      return [pieceOf(origin, frames, { start, end: middle }), pieceOf(origin, frames, { start: middle, end })];
    },
  };
}
