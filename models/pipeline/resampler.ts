import type { Milliseconds } from '../../foundation/duration.ts';
import type { Row } from '../detectors/detector.ts';

// All in intervals of the model.
/** A row may close this much before it is due, which absorbs jitter. */
const LEEWAY = 0.5;
/** A reading older than this belongs to the previous round of polls. */
const FRESH = 0.9;
/** A reading older than this is from before a gap, and is dropped. */
const STALE = 2.5;
/** Readings at least this far apart come at the model's own pace. */
const OWN_PACE = 0.75;

interface Bucket {
  mean: number;
  averaged: number;
  /** Since the last row, dropped ones included. */
  readings: number;
  seenAt: number;
  /** A row waits for this input, unless it missed the last one and has not been seen since. */
  awaited: boolean;
}

export interface ResamplerState {
  readonly buckets: Bucket[];
  /** NaN before the first reading. */
  dueAt: number;
  lastRowAt: number;
}

/**
 * Readings -> rows. The reading that completes a row closes it, never the passing of time: so data at the model's
 * interval is scored without delay, and a replay makes the same rows as the live run.
 */
export class Resampler {
  readonly state: ResamplerState;
  private readonly interval: Milliseconds;
  private readonly row: { time: number; steps: number; values: Float64Array };

  constructor(inputCount: number, interval: Milliseconds, state?: ResamplerState) {
    const newBucket = (): Bucket => ({ mean: 0, averaged: 0, readings: 0, seenAt: -Infinity, awaited: true });
    this.interval = interval;
    this.row = { time: 0, steps: 0, values: new Float64Array(inputCount) };
    this.state = state ?? { buckets: Array.from({ length: inputCount }, newBucket), dueAt: NaN, lastRowAt: -Infinity };
  }

  /** The row that these readings complete, if any. It is overwritten by the next. */
  take(time: number, values: ArrayLike<number>): Row | undefined {
    const { state, interval } = this;
    if (time < state.dueAt - (1 + 2 * LEEWAY) * interval) this.interrupt();
    if (Number.isNaN(state.dueAt)) state.dueAt = time;
    let isComplete = true;
    let hasRepeat = false;
    for (let input = 0; input < state.buckets.length; input++) {
      const bucket = state.buckets[input];
      if (Number.isFinite(values[input])) this.add(bucket, time, values[input]);
      if (bucket.awaited && (bucket.readings === 0 || time - bucket.seenAt > FRESH * interval)) isComplete = false;
      if (bucket.readings > 1) hasRepeat = true;
    }
    const lateness = (time - state.dueAt) / interval;
    const closes = isComplete ? lateness >= -LEEWAY : hasRepeat && lateness >= LEEWAY;
    return closes ? this.close(time, lateness) : undefined;
  }

  interrupt(): void {
    this.state.dueAt = NaN;
    this.state.lastRowAt = -Infinity;
    for (const bucket of this.state.buckets) {
      bucket.averaged = 0;
      bucket.readings = 0;
    }
  }

  private add(bucket: Bucket, time: number, value: number): void {
    if (time - bucket.seenAt > STALE * this.interval) bucket.averaged = 0;
    bucket.averaged++;
    // A running mean, because the mean of equal readings must be that reading exactly, or a flat line would wobble.
    bucket.mean = bucket.averaged === 1 ? value : bucket.mean + (value - bucket.mean) / bucket.averaged;
    bucket.readings++;
    bucket.seenAt = time;
    bucket.awaited = true;
  }

  private close(time: number, lateness: number): Row {
    const { state, interval, row } = this;
    const elapsed = (time - state.lastRowAt) / interval;
    let hasSingleReading = false;
    for (let input = 0; input < state.buckets.length; input++) {
      const bucket = state.buckets[input];
      const isPresent = bucket.averaged > 0 && time - bucket.seenAt <= STALE * interval;
      row.values[input] = isPresent ? bucket.mean : NaN;
      if (bucket.readings === 1) hasSingleReading = true;
      bucket.awaited = isPresent;
      bucket.averaged = 0;
      bucket.readings = 0;
    }
    // Follow the phase of data at the model's pace; keep a fixed grid for faster data.
    const followsData = lateness >= LEEWAY || (hasSingleReading && elapsed >= OWN_PACE);
    state.dueAt = (followsData ? time : state.dueAt) + interval;
    state.lastRowAt = time;
    row.time = time;
    row.steps = Math.max(1, Math.round(elapsed));
    return row;
  }
}
