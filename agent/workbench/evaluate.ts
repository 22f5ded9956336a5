import { formatDuration, type Milliseconds, parseDuration } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { formatQuantity } from '../../foundation/quantity.ts';
import { type Measures, measuresOf } from '../../models/evaluation/measures.ts';
import { pool, type Tally, tally } from '../../models/evaluation/tally.ts';
import { alignColumns, printLines } from '../cli/output.ts';
import { printable } from '../log.ts';
import { printNotes } from './progress.ts';
import { type ReplayFileOptions, replayFile } from './replay-file.ts';
import { loadSubject, type SubjectOptions } from './replay-subject.ts';

export interface EvaluateOptions extends ReplayFileOptions, SubjectOptions {
  readonly label: string;
  readonly grace?: string;
  readonly json?: boolean;
}

/** A detector takes a few rows to be sure, and people mark a fault's edges roughly. */
const GRACE_INTERVALS = 5;
const HEADINGS = [
  'File',
  'Caught',
  'Delay',
  'False alarms',
  'A month',
  'Precision',
  'Recall',
  'F1',
  'Healthy in alarm',
];

export async function evaluateOnFiles(paths: readonly string[], options: EvaluateOptions): Promise<void> {
  const subject = loadSubject(options);
  const grace = options.grace === undefined ? GRACE_INTERVALS * subject.model.interval : graceOf(options.grace);
  const tallies: Tally[] = [];
  for (const path of paths) {
    const { table, abnormal, result, interval } = await replayFile(path, subject, options);
    tallies.push(tally({ times: table.times, abnormal, inAlarm: result.inAlarm }, { grace, interval }));
  }
  const files = tallies.map((one, at) => ({ file: paths[at], ...measuresOf(one) }));
  const pooled = measuresOf(pool(tallies));
  if (pooled.faults === 0) printNotes([`"${options.label}" marks no fault, so only false alarms are measured.`]);
  if (options.json) return printLines([JSON.stringify({ graceMs: grace, files, pooled }, null, 2)]);

  const rows = files.map((one) => cellsOf(one.file, one));
  if (files.length > 1) rows.push(cellsOf('Pooled', pooled));
  await printLines([
    ...alignColumns([HEADINGS, ...rows]),
    '',
    `An alarm within ${formatDuration(grace)} of a fault belongs to it. Delay is the median.`,
    `False alarms a month rest on ${formatQuantity(pooled.healthyDays, 'days', 3)} of healthy data.`,
    'The last four columns count rows one by one, without point adjustment.',
  ]);
}

function graceOf(typed: string): Milliseconds {
  const grace = parseDuration(typed);
  if (grace !== undefined) return grace;
  throw new InputError(`--grace "${typed}" must be a duration with its unit, such as 30s or 2h, or 0.`);
}

function cellsOf(name: string, measures: Measures): string[] {
  const shown = (value: number | null, format: (value: number) => string): string =>
    value === null ? '-' : format(value);
  return [
    printable(name),
    `${measures.caught} of ${measures.faults}`,
    shown(measures.medianDelayMs, formatDuration),
    String(measures.falseAlarms),
    shown(measures.falseAlarmsPerMonth, (rate) => formatQuantity(rate, undefined, 2)),
    ...[measures.precision, measures.recall, measures.f1].map((share) => shown(share, (value) => value.toFixed(2))),
    shown(measures.falseAlarmRate, (share) => `${formatQuantity(100 * share, undefined, 3)}%`),
  ];
}
