import { formatDuration, type Milliseconds } from '../../foundation/duration.ts';
import { formatQuantity } from '../../foundation/quantity.ts';
import type { DataOptions } from '../cli/data-options.ts';
import { alignColumns, counted, printLines } from '../cli/output.ts';
import { openDataFile } from '../datafiles/data-file.ts';
import { printable } from '../log.ts';
import { printNotes, progressOf } from './progress.ts';
import { columnList, readOptionsOf } from './typed-options.ts';

export interface InspectOptions extends DataOptions {
  readonly columns?: string;
  readonly json?: boolean;
}

interface ColumnSummary {
  readonly name: string;
  /** Leaves out missing values. */
  readonly count: number;
  readonly min: number | null;
  readonly max: number | null;
  readonly mean: number | null;
}

/** A step of more than this many usual intervals is a gap. */
const GAP_INTERVALS = 1.5;
const DIGITS = 7;

export async function inspectFile(path: string, options: InspectOptions): Promise<void> {
  const file = await openDataFile(path, { ...readOptionsOf(options), onProgress: progressOf(`Reading ${path}`) });
  const chosen = options.columns === undefined ? undefined : columnList(options.columns, file.columns);
  const { table, notes, isDated } = await file.read({ columns: chosen, keepsEmpty: true });
  const rows = table.times.length;
  const [first, last] = [0, rows - 1].map((row) => (isDated ? new Date(table.times[row]).toISOString() : null));
  const columns = table.columns.map((name, at) => summarise(name, table.values[at]));
  if (options.json) {
    printNotes(notes, path);
    return printLines([JSON.stringify({ rows, first, last, columns })]);
  }
  const overview = [
    ['Rows', String(rows)],
    ['Times', isDated ? `${first} to ${last}` : 'no dates'],
    ...describeSpacing(table.times, isDated),
  ];
  const figures = columns.map(({ name, count, min, mean, max }) => [
    name,
    String(count),
    String(rows - count),
    ...[min, mean, max].map((value) => (value === null ? '-' : formatQuantity(value, undefined, DIGITS))),
  ]);
  const lines = [
    ...alignColumns(overview),
    '',
    ...alignColumns([['Column', 'Values', 'Missing', 'Min', 'Mean', 'Max'], ...figures]),
    ...(notes.length > 0 ? ['', 'Assumed or left out:', ...notes.map((note) => `  ${note}`)] : []),
  ];
  await printLines(lines.map((line) => printable(line)));
}

function summarise(name: string, values: Float64Array): ColumnSummary {
  let count = 0;
  let sum = 0;
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  for (const value of values) {
    if (Number.isNaN(value)) continue;
    count += 1;
    sum += value;
    min = Math.min(min, value);
    max = Math.max(max, value);
  }
  if (count === 0) return { name, count, min: null, max: null, mean: null };
  // Rounding in the sum must not carry the mean of a constant column outside its range.
  return { name, count, min, max, mean: Math.min(max, Math.max(min, sum / count)) };
}

function describeSpacing(times: Float64Array, isDated: boolean): string[][] {
  if (times.length < 2) return [];
  const steps = times.subarray(1).map((time, row) => time - times[row]);
  const interval: Milliseconds = steps.toSorted()[(steps.length - 1) >> 1];
  const gaps = steps.filter((step) => step > GAP_INTERVALS * interval);
  const longest = gaps.reduce((most, gap) => Math.max(most, gap), 0);
  const row = steps.indexOf(longest);
  const place = isDated && row >= 0 ? new Date(times[row]).toISOString() : `row ${row + 1}`;
  return [
    ['Interval', formatDuration(interval)],
    [
      'Gaps',
      row < 0 ? 'none' : `${counted(gaps.length, 'gap')}; the longest is ${formatDuration(longest)}, after ${place}`,
    ],
  ];
}
