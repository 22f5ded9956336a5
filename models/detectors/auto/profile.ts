import { quantile, resolutionOfSorted, sortedFinite } from '../../statistics.ts';

/** A normal distribution's 5th and 95th percentiles are this many standard deviations apart. */
const BULK_WIDTH = 3.29;
/** A training value further out than this many standard deviations is taken for a fault. */
const WILD = 5;

/** A signal's training history, in a few numbers. */
export interface Profile {
  /** Its values, NaN where missing or wild. */
  readonly tame: Float64Array;
  /** The time constant with which what is normal may follow the seasons. */
  readonly memoryRows: number;
  readonly mean: number;
  /** The standard deviation; 0 if it hardly ever left one value. */
  readonly spread: number;
  /** The spread over the noise from row to row: 1 for white noise, large for a temperature. */
  readonly wander: number;
  /** How often it crossed from well above its mean to well below, or back. */
  readonly swings: number;
  readonly resolution: number;
  /** A bit, or the like of one. */
  readonly isSwitch: boolean;
}

export function profileOf(values: Float64Array, memoryRows: number): Profile {
  const sorted = sortedFinite(values);
  const median = quantile(sorted, 0.5);
  const resolution = resolutionOfSorted(sorted);
  const bulk = (quantile(sorted, 0.95) - quantile(sorted, 0.05)) / BULK_WIDTH;
  const reach = bulk > 0 ? WILD * Math.max(bulk, resolution) : 0;
  const tame = values.map((value) => (Math.abs(value - median) <= reach ? value : NaN));
  let count = 0;
  let sum = 0;
  let squares = 0;
  let changeSquares = 0;
  let previous = median;
  for (let row = 0; row < tame.length; row++) {
    const value = tame[row];
    if (Number.isNaN(value)) continue;
    if (count++ > 0) changeSquares += (value - previous) ** 2;
    sum += value - median;
    squares += (value - median) ** 2;
    previous = value;
  }
  const spread = Math.sqrt(squares / count - (sum / count) ** 2) || 0;
  const noise = Math.sqrt(changeSquares / (2 * (count - 1)));
  const isSwitch = sorted[0] === 0 && sorted.at(-1) === 1 && resolution === 1;
  const mean = median + sum / count || 0;
  const wander = Math.max(1, spread / noise || 1);
  return { tame, memoryRows, mean, spread, wander, swings: swingsOf(tame, mean, spread / 2), resolution, isSwitch };
}

function swingsOf(values: Float64Array, mean: number, margin: number): number {
  let swings = 0;
  let side = 0;
  for (let row = 0; row < values.length; row++) {
    const offset = values[row] - mean;
    if (!(Math.abs(offset) > margin) || Math.sign(offset) === side) continue;
    if (side !== 0) swings++;
    side = Math.sign(offset);
  }
  return swings;
}

/** Whether it has a level to speak of. */
export function isAnalogue({ spread, isSwitch }: Profile): boolean {
  return spread > 0 && Number.isFinite(spread) && !isSwitch;
}
