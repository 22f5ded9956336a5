import type { Milliseconds } from '../../foundation/duration.ts';
import type { StoredSummary } from '../store/readings/history.ts';
import type { StoredFrame } from '../store/readings/stored-frame.ts';
import { emptySummary, pool, type Summary } from '../store/readings/summary-codec.ts';
import type { Selection } from './selection.ts';

/** Pools history into a summary of the selected points for each period that has any. Its `time` is the period's start. */
export function* poolByPeriod(
  history: Iterable<StoredFrame | StoredSummary>,
  { points, picks }: Selection,
  period: Milliseconds,
): Generator<Summary> {
  let row: Summary | undefined;
  for (const item of history) {
    const start = Math.floor(item.time / period) * period;
    if (row?.time !== start) {
      if (row) yield row;
      row = emptySummary(start, points.length);
    }
    for (const { index, column } of picks.get(item.layout) ?? []) {
      if ('values' in item) {
        const value = item.values[index];
        if (!Number.isNaN(value)) pool(row, column, 1, value, value, value);
      } else if (item.count[index] > 0) {
        pool(row, column, item.count[index], item.min[index], item.mean[index], item.max[index]);
      }
    }
  }
  if (row) yield row;
}
