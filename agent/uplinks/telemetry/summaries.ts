import type { Milliseconds } from '../../../foundation/duration.ts';
import type { StoredFrame } from '../../store/readings/stored-frame.ts';
import type { ReadingQueue } from '../uplink.ts';
import { type Batch, type BatchSource, FRAMES_PER_READ, halve, type Origin, type Piece } from './batch.ts';
import { type PointSummary, Window } from './window.ts';

/** Fixed, so that a window sent twice has the same ids. */
export const POINTS_PER_MESSAGE = 50;

/**
 * Each point's min, mean, max and count, window by window. The cursor only ever rests between two windows, so
 * after a restart the open one is tallied afresh from the store, and there is no other state to keep.
 */
export class SummaryBatches implements BatchSource {
  readonly #readings: ReadingQueue;
  readonly #origin: () => Origin;
  readonly #interval: Milliseconds;
  #lastRead: number;
  /** Read from the store and not yet tallied. */
  #ahead: StoredFrame[] = [];
  #open: Window | undefined;

  constructor(readings: ReadingQueue, origin: () => Origin, interval: Milliseconds) {
    this.#readings = readings;
    this.#origin = origin;
    this.#interval = interval;
    this.#lastRead = readings.delivered();
  }

  next(): Batch | 'unfinished' | undefined {
    const frames = this.#ahead.length > 0 ? this.#ahead : this.#readings.after(this.#lastRead, FRAMES_PER_READ);
    if (frames.length === 0) return undefined;
    this.#lastRead = frames[frames.length - 1].seq;
    this.#open ??= new Window(frames[0], this.#interval);
    const window = this.#open;
    let taken = 0;
    while (taken < frames.length && window.holds(frames[taken])) window.add(frames[taken++]);
    this.#ahead = frames.slice(taken);
    if (this.#ahead.length === 0) return 'unfinished';

    this.#open = undefined;
    const points = window.summaries();
    const pieces: Piece[] = [];
    for (let start = 0; start < points.length; start += POINTS_PER_MESSAGE) {
      pieces.push(pieceOf(this.#origin(), window, points.slice(start, start + POINTS_PER_MESSAGE), start));
    }
    return { pieces, through: window.last, caughtUp: false };
  }
}

function pieceOf(origin: Origin, window: Window, points: readonly PointSummary[], start: number): Piece {
  const { first, last, from, to, unsynchronised } = window;
  return {
    payload: JSON.stringify({
      id: `${origin.journal}-${first}-${last}-${start}-${start + points.length}`,
      ...origin,
      seq: first,
      from: new Date(from).toISOString(),
      to: new Date(to).toISOString(),
      unsynchronised: unsynchronised || undefined,
      points,
    }),
    halves() {
      if (points.length < 2) return undefined;
      const [front, back] = halve(points);
      return [pieceOf(origin, window, front, start), pieceOf(origin, window, back, start + front.length)];
    },
  };
}
