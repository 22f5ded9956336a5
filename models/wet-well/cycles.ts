import { MINUTE, SECOND } from '../../foundation/duration.ts';
import { type Line, type VolumeHistory, volumeOn } from './history.ts';

/** A stretch with the same pumps running: one bit for each, 0 at rest, NaN where a run state is unknown. */
export interface Phase {
  readonly running: number;
  readonly from: number;
}

/** One pump's run between two rests. */
export interface Cycle {
  readonly pump: number;
  readonly flow: number;
  /** What came back after the stop, and what the run took out of the well. */
  readonly backflow: number;
  readonly drawn: number;
}

/** A pump takes this long to come up to speed. */
export const SPIN_UP = 12 * SECOND;
/** A rising main takes up to this long to drain back. */
export const DRAIN_BACK = 90 * SECOND;
const REST_SPAN = 8 * MINUTE;
/** As shares of the pump's flow: the most that inflow may change across a run, and the largest standard error. */
const STEADY_INFLOW = 0.15;
const LARGEST_ERROR = 0.04;

/** -1 unless exactly one pump runs. */
export const lonePump = (running: number): number =>
  running > 0 && (running & (running - 1)) === 0 ? Math.log2(running) : -1;

/** Pump flow is the fall while it runs, plus the inflow interpolated between the rests on either side. */
export class CycleMeter {
  /** The end of the last rest. */
  lastRest?: Line;
  readonly #history: VolumeHistory;
  #earlierRest?: Line;
  #before?: Line;
  #run?: { pump: number; from: number; to: number; before: Line; fall: Line };

  constructor(history: VolumeHistory) {
    this.#history = history;
  }

  /** What inflow has gained since the last rest, if it has gone on growing as it did between the last two. */
  growthSinceRest(time: number): number {
    const [earlier, last] = [this.#earlierRest, this.lastRest];
    if (!earlier || !last) return 0;
    const growth = Math.max(0, last.rise - 3 * last.error - earlier.rise);
    return (growth * (time - last.time)) / (last.time - earlier.time);
  }

  /** Gives the last run's cycle once the rest after it is long enough. */
  during(phase: Phase, time: number): Cycle | undefined {
    return phase.running === 0 && time - phase.from >= REST_SPAN ? this.#finish(time) : undefined;
  }

  end({ running, from }: Phase, to: number): Cycle | undefined {
    if (running === 0) {
      const settled = from + Math.min(DRAIN_BACK, (to - from) / 3);
      this.#before = this.#history.fit(Math.max(settled, to - REST_SPAN), to);
      this.#earlierRest = this.lastRest;
      this.lastRest = this.#before;
      return this.#finish(to);
    }
    const before = this.#before;
    const pump = lonePump(running);
    const fall = pump >= 0 ? this.#history.fit(from + SPIN_UP, to) : undefined;
    this.#run = before && fall && { pump, from, to, before, fall };
    this.#before = undefined;
    return undefined;
  }

  #finish(time: number): Cycle | undefined {
    if (!this.#run) return undefined;
    const { pump, from, to, before, fall } = this.#run;
    this.#run = undefined;
    const after = this.#history.fit(to + Math.min(DRAIN_BACK, (time - to) / 3), time);
    if (!after) return undefined;
    const inflow = before.rise + ((after.rise - before.rise) * (fall.time - before.time)) / (after.time - before.time);
    const flow = inflow - fall.rise;
    const error = Math.hypot(fall.error, before.error / 2, after.error / 2);
    const isSound = Math.abs(after.rise - before.rise) < STEADY_INFLOW * flow && error < LARGEST_ERROR * flow;
    if (!isSound || fall.rise >= 0) return undefined;
    return {
      pump,
      flow,
      backflow: volumeOn(after, to) - volumeOn(fall, to),
      drawn: (-fall.rise * (to - from)) / SECOND,
    };
  }
}
