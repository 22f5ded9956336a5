import type { Milliseconds } from '../../foundation/duration.ts';
import { intervalOf } from '../pipeline/training-rows.ts';
import { GapFiller } from './fill.ts';

/** While a sensor was at fault. Both ends are included. */
export interface FaultyStretch {
  readonly from: number;
  readonly to: number;
  /** An alarm clears some readings after its fault has, and the fault's name says how to find those. */
  readonly fault: string;
}

export interface Repair {
  /** The usual time between readings. */
  readonly interval: Milliseconds;
  /** An estimate for a time in a faulty or missing stretch; NaN elsewhere, and where none can be made. */
  estimateAt(time: number): number;
}

/** A signal with so few values is a state or a code, which is never estimated. */
const FEWEST_LEVELS = 5;
/** A longer pause, such as a step of the clock, is not filled. */
const MOST_SLOTS_IN_A_GAP = 200_000;

/** The readings that were really wrong: a stuck or dead sensor's equal each other, and a spike's are far from the last. */
function markFaulty(
  times: Float64Array,
  values: Float64Array,
  { from, to, fault }: FaultyStretch,
  isFaulty: Uint8Array,
): void {
  const rows: number[] = [];
  for (let row = firstAtOrAfter(times, from); times[row] <= to; row++) if (!Number.isNaN(values[row])) rows.push(row);
  const recovered = values[rows[rows.length - 1]];
  const wrong =
    fault === 'spike'
      ? rows.map((row) => values[row]).sort((a, b) => Math.abs(b - recovered) - Math.abs(a - recovered))[0]
      : values[rows[0]];
  const isSpikeOrDead = fault === 'spike' || fault === 'dropout';
  const last = rows.findLastIndex((row) =>
    isSpikeOrDead
      ? Math.abs(values[row] - wrong) <= Math.abs(values[row] - recovered)
      : fault !== 'frozen' || values[row] === values[rows[rows.length >> 2]],
  );
  for (const row of rows.slice(0, last + 1)) isFaulty[row] = 1;
}

function firstAtOrAfter(rising: ArrayLike<number>, time: number): number {
  let [low, high] = [0, rising.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rising[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** `times` rise. NaN in `values` means nothing was seen then. Neither is changed. */
export function repairOf(times: Float64Array, values: Float64Array, faults: readonly FaultyStretch[]): Repair {
  const interval = intervalOf([{ table: { columns: [''], times, values: [values] } }]);
  const isFaulty = new Uint8Array(times.length);
  for (const stretch of faults) markFaulty(times, values, stretch, isFaulty);

  // Good readings go on a regular grid, with a missing slot for each interval that has none.
  const slots: number[] = [];
  const gaps: { from: number; to: number; start: number; length: number; fill?: Float64Array | null }[] = [];
  const levels = new Set<number>();
  let previous = times[0] - interval;
  let [low, high] = [Infinity, -Infinity];
  const reach = (time: number): void => {
    const length = Math.round((time - previous) / interval) - 1;
    if (length >= 1 && length <= MOST_SLOTS_IN_A_GAP)
      gaps.push({ from: previous, to: time, start: slots.length, length });
    for (let slot = length > MOST_SLOTS_IN_A_GAP ? length - 1 : 0; slot < length; slot++) slots.push(Number.NaN);
    previous = time;
  };
  for (const [row, value] of values.entries()) {
    if (Number.isNaN(value) || isFaulty[row]) continue;
    reach(times[row]);
    slots.push(value);
    if (levels.size < FEWEST_LEVELS) levels.add(value);
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  reach(times[times.length - 1] + interval);

  const filler = new GapFiller(Float64Array.from(slots));
  const ends = levels.size < FEWEST_LEVELS ? [] : gaps.map(({ to }) => to);
  return {
    interval,
    estimateAt(time) {
      const index = firstAtOrAfter(ends, time);
      const gap = index < ends.length ? gaps[index] : undefined;
      if (!gap) return Number.NaN;
      const slot = Math.round(((time - gap.from) / (gap.to - gap.from)) * (gap.length + 1)) - 1;
      if (slot < 0 || slot >= gap.length) return Number.NaN;
      if (gap.fill === undefined) gap.fill = filler.fill(gap) ?? null;
      return gap.fill ? Number(Math.min(high, Math.max(low, gap.fill[slot])).toPrecision(7)) : Number.NaN;
    },
  };
}
