import { median, quantile, sortedFinite } from '../../statistics.ts';

/** A station's own units. */
export interface CycleScale {
  /** Where the pumps stop, and how far above that they start. */
  readonly stop: number;
  readonly band: number;
  /** Rows that one pump would take to empty the band with no inflow. Unlike the cycle time, inflow does not move it. */
  readonly emptying: number;
}

export interface Readings {
  readonly values: readonly number[] | Float64Array;
  /** Rows since the reading before. */
  readonly steps: readonly number[];
}

const LEAST_CYCLES = 4;
/** Rises and falls are timed between these shares of the range. */
const LOWER = 0.2;
const UPPER = 0.8;
/** With fewer readings in an emptying time, the turns of the cycle fall between them. */
const LEAST_READINGS = 2.5;
/** A fixed-speed pump is halfway down at half time. One that slows as the level falls gets there before this share. */
const EARLIEST_HALFWAY = 0.45;

/**
 * Undefined until the readings hold enough cycles, finely enough. `stride` is the usual step, and `outliers` the share
 * of the readings that may lie beyond either end of the cycle.
 */
export function cycleScaleOf({ values, steps }: Readings, stride: number, outliers = 0.02): CycleScale | undefined {
  const sorted = sortedFinite(values);
  const [low, high] = [quantile(sorted, outliers), quantile(sorted, 1 - outliers)];
  const [lower, middle, upper] = [LOWER, 0.5, UPPER].map((share) => low + share * (high - low));
  const rises: number[] = [];
  const falls: number[] = [];
  const halfways: number[] = [];
  const peaks: number[] = [];
  const troughs: number[] = [];
  let side = 0;
  let extreme = NaN;
  let leftAt = NaN;
  let halfwayAt = NaN;
  let row = 0;
  for (let index = 1; index < values.length; index++) {
    const [before, value] = [values[index - 1], values[index]];
    const step = Number.isFinite(steps[index]) ? steps[index] : stride;
    const crossing = (level: number): number => row + (step * (level - before)) / (value - before);
    if (before <= lower && value > lower) leftAt = crossing(lower);
    if (before >= upper && value < upper) leftAt = crossing(upper);
    if (before >= middle && value < middle) halfwayAt = crossing(middle);
    const now = value >= upper ? 1 : value <= lower ? -1 : side;
    if (now !== side) {
      if (side !== 0) (now > 0 ? rises : falls).push(crossing(now > 0 ? upper : lower) - leftAt);
      if (side !== 0) (now > 0 ? troughs : peaks).push(extreme);
      if (side > 0) halfways.push((halfwayAt - leftAt) / (crossing(lower) - leftAt));
      [side, extreme] = [now, value];
    }
    extreme = side > 0 ? Math.max(extreme, value) : Math.min(extreme, value);
    row += step;
  }
  if (Math.min(rises.length, falls.length) < LEAST_CYCLES || median(halfways) < EARLIEST_HALFWAY) return undefined;
  // The level rises at the inflow, and falls at the capacity less the inflow.
  const capacities = falls.map((fall, cycle) => (upper - lower) * (1 / fall + 1 / rises[cycle]));
  const stop = median(troughs);
  const band = median(peaks) - stop;
  const emptying = band / median(capacities);
  return emptying >= LEAST_READINGS * stride ? { stop, band, emptying } : undefined;
}
