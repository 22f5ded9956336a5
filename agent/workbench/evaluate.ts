import { type Milliseconds, parseDuration } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { measuresOf } from '../../models/evaluation/measures.ts';
import { pool, type Tally, tally } from '../../models/evaluation/tally.ts';
import { alignColumns, printLines } from '../cli/output.ts';
import { printable } from '../log.ts';
import { cellsOf, footnotesOf, MEASURE_HEADINGS } from './measure-table.ts';
import { printNotes } from './progress.ts';
import { replayFile } from './replay-file.ts';
import { loadSubject, type SubjectOptions } from './replay-subject.ts';
import { type SweepOptions, sweepOnFiles } from './sweep.ts';

export interface EvaluateOptions extends SweepOptions, SubjectOptions {
  readonly label: string;
  readonly grace?: string;
}

/** A detector takes a few rows to be sure, and people mark a fault's edges roughly. */
const GRACE_INTERVALS = 5;

export async function evaluateOnFiles(paths: readonly string[], options: EvaluateOptions): Promise<void> {
  const subject = await loadSubject(options);
  const grace = options.grace === undefined ? GRACE_INTERVALS * subject.model.interval : graceOf(options.grace);
  if (options.sweep) return sweepOnFiles(paths, subject, grace, options);
  if (options.train || options.set) throw new InputError('--train and --set belong to a sweep. Add --sweep.');
  const tallies: Tally[] = [];
  for (const path of paths) {
    const { table, abnormal, result, interval } = await replayFile(path, subject, options);
    tallies.push(tally({ times: table.times, abnormal, inAlarm: result.inAlarm }, { grace, interval }));
  }
  const files = tallies.map((one, at) => ({ file: paths[at], ...measuresOf(one) }));
  const pooled = measuresOf(pool(tallies));
  if (pooled.faults === 0) printNotes([`"${options.label}" marks no fault, so only false alarms are measured.`]);
  if (options.json) return printLines([JSON.stringify({ graceMs: grace, files, pooled }, null, 2)]);

  const rows = files.map((one) => [printable(one.file), ...cellsOf(one)]);
  if (files.length > 1) rows.push(['Pooled', ...cellsOf(pooled)]);
  await printLines([...alignColumns([['File', ...MEASURE_HEADINGS], ...rows]), '', ...footnotesOf(grace, pooled)]);
}

function graceOf(typed: string): Milliseconds {
  const grace = parseDuration(typed);
  if (grace !== undefined) return grace;
  throw new InputError(`--grace "${typed}" must be a duration with its unit, such as 30s or 2h, or 0.`);
}
