import { formatDuration, type Milliseconds } from '../../foundation/duration.ts';
import { formatQuantity } from '../../foundation/quantity.ts';
import type { Measures } from '../../models/evaluation/measures.ts';

export const MEASURE_HEADINGS = [
  'Caught',
  'Delay',
  'False alarms',
  'A month',
  'Precision',
  'Recall',
  'F1',
  'Healthy in alarm',
];

export function footnotesOf(grace: Milliseconds, { healthyDays }: Measures): string[] {
  return [
    `An alarm within ${formatDuration(grace)} of a fault belongs to it. Delay is the median.`,
    `False alarms a month rest on ${formatQuantity(healthyDays, 'days', 3)} of healthy data.`,
    'The last four columns count rows one by one, without point adjustment.',
  ];
}

export function cellsOf(measures: Measures): string[] {
  const shown = (value: number | null, format: (value: number) => string): string =>
    value === null ? '-' : format(value);
  return [
    `${measures.caught} of ${measures.faults}`,
    shown(measures.medianDelayMs, formatDuration),
    String(measures.falseAlarms),
    shown(measures.falseAlarmsPerMonth, (rate) => formatQuantity(rate, undefined, 2)),
    ...[measures.precision, measures.recall, measures.f1].map((share) => shown(share, (value) => value.toFixed(2))),
    shown(measures.falseAlarmRate, (share) => `${formatQuantity(100 * share, undefined, 3)}%`),
  ];
}
