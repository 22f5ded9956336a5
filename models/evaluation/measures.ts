import { DAY, type Milliseconds, MONTH } from '../../foundation/duration.ts';
import { quantile, sortedFinite } from '../statistics.ts';
import type { Tally } from './tally.ts';

/** A measure is null where the data cannot give it, such as recall where there is no fault. */
export interface Measures extends Omit<Tally, 'delays' | 'healthyTime'> {
  readonly caught: number;
  readonly healthyDays: number;
  readonly falseAlarmsPerMonth: number | null;
  readonly medianDelayMs: Milliseconds | null;
  readonly longestDelayMs: Milliseconds | null;
  readonly precision: number | null;
  readonly recall: number | null;
  readonly f1: number | null;
  /** The share of healthy rows that were in alarm. F1 means little without it. */
  readonly falseAlarmRate: number | null;
}

function ratio(part: number, whole: number): number | null {
  return whole > 0 ? part / whole : null;
}

export function measuresOf({ delays, healthyTime, ...counts }: Tally): Measures {
  const { truePositives, falsePositives, falseNegatives, trueNegatives } = counts;
  const sorted = sortedFinite(delays);
  return {
    ...counts,
    caught: delays.length,
    healthyDays: healthyTime / DAY,
    falseAlarmsPerMonth: ratio(counts.falseAlarms, healthyTime / MONTH),
    medianDelayMs: delays.length > 0 ? quantile(sorted, 0.5) : null,
    longestDelayMs: sorted.at(-1) ?? null,
    precision: ratio(truePositives, truePositives + falsePositives),
    recall: ratio(truePositives, truePositives + falseNegatives),
    f1: ratio(2 * truePositives, 2 * truePositives + falsePositives + falseNegatives),
    falseAlarmRate: ratio(falsePositives, falsePositives + trueNegatives),
  };
}
