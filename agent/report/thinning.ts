import type { Trace } from '../charts/chart-data.ts';

/** A pause this many times longer than nine in ten of the others is a gap: one lost reading makes one. */
export const GAP_RATIO = 1.75;
const MOST_DETAIL_READINGS = 500;

/** A pause between `times` that is longer than this is a gap. Only the `most` longest can be, so that gaps cannot swell a page. */
export function longestPause(times: Float64Array, most = Infinity): number {
  const pauses = new Float64Array(Math.max(0, times.length - 1));
  for (let at = 0; at < pauses.length; at++) pauses[at] = times[at + 1] - times[at];
  pauses.sort();
  const usual = pauses[Math.floor(0.9 * (pauses.length - 1))] ?? 0;
  return Math.max(GAP_RATIO * usual, pauses.at(-Math.ceil(most)) ?? 0);
}

/** Builds a trace from values in the order of their times. Whole digits are kept, however many. */
export function traceWriter(digits = 8): { trace: Trace; add(time: number, value: number | null): void } {
  const trace: Trace = { steps: [], values: [] };
  let latest = 0;
  const add = (time: number, value: number | null): void => {
    trace.steps.push(time - latest);
    const isLong = value !== null && Math.abs(value) >= 10 ** digits;
    trace.values.push(value && (isLong ? Math.round(value) : Number(value.toPrecision(digits))));
    latest = time;
  };
  return { trace, add };
}

/** Marks the lowest and highest of each group of readings. */
function keepExtremes(values: Float64Array, groupSize: number, kept: Uint8Array): void {
  for (let start = 0; start < values.length; start += groupSize) {
    let lowest = start;
    let highest = start;
    for (let at = start; at < Math.min(start + groupSize, values.length); at++) {
      if (values[at] < values[lowest]) lowest = at;
      if (values[at] > values[highest]) highest = at;
    }
    kept[lowest] = 1;
    kept[highest] = 1;
  }
}

/**
 * A column as a line of about `budget` real readings at most. Half go to its extremes, so that no spike is lost, a
 * quarter to every reading around the `moments` (in rising order) and a quarter to the edges of its gaps.
 */
export function thin(rowTimes: Float64Array, column: Float64Array, moments: readonly number[], budget: number): Trace {
  const times = new Float64Array(column.length);
  const readings = new Float64Array(column.length);
  let count = 0;
  for (let row = 0; row < column.length; row++) {
    if (!Number.isFinite(column[row])) continue;
    times[count] = rowTimes[row];
    readings[count++] = column[row];
  }
  const isWhole = count <= budget / 2;
  const kept = new Uint8Array(count);
  keepExtremes(readings.subarray(0, count), isWhole ? 1 : Math.ceil((4 * count) / budget), kept);
  const reach = Math.min(MOST_DETAIL_READINGS, Math.floor(budget / 8 / moments.length));
  let near = 0;
  for (const moment of moments) {
    while (near < count && times[near] < moment) near++;
    kept.fill(1, Math.max(0, near - reach), near + reach);
  }

  const pauseLimit = longestPause(times.subarray(0, count), budget / 12);
  const { trace, add } = traceWriter();
  const isGapAfter = (at: number): boolean => at + 1 < count && times[at + 1] - times[at] > pauseLimit;
  for (let at = 0; at < count; at++) {
    if (kept[at] || at === 0 || at === count - 1 || isGapAfter(at) || isGapAfter(at - 1)) add(times[at], readings[at]);
    if (isGapAfter(at)) add((times[at] + times[at + 1]) / 2, null);
  }
  return trace;
}
