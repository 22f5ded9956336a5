import { basename, resolve } from 'node:path';
import Papa from 'papaparse';
import { formatDuration } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { counted, printLines } from '../cli/output.ts';
import { COMMA, LINE_END, TextBytes } from '../export/text-bytes.ts';
import { printable } from '../log.ts';
import { checkOutput, writeWhole } from './output-file.ts';
import { type RepairedColumn, repairedColumns } from './repaired-columns.ts';
import type { Replay } from './replay.ts';
import { type ReplayFileOptions, replayFile } from './replay-file.ts';
import { loadSubject, type SubjectOptions } from './replay-subject.ts';

export interface DetectOptions extends ReplayFileOptions, SubjectOptions {
  readonly scores?: string;
  readonly repair?: boolean;
  readonly report?: string;
}

export async function detectInFile(path: string, options: DetectOptions): Promise<void> {
  const { scores, report } = options;
  if (options.repair && scores === undefined)
    throw new InputError('--repair writes into the scores file. Add --scores OUT.csv.');
  if (options.monitor !== undefined) {
    const { detectInWell } = await import('../wet-well/replay.ts');
    if (await detectInWell(path, options)) return;
  }
  const subject = await loadSubject(options);
  if (scores !== undefined) checkOutput('--scores', scores, [path, ...subject.paths]);
  if (report !== undefined) checkOutput('--report', report, [path, ...subject.paths]);
  if (scores !== undefined && report !== undefined && resolve(scores) === resolve(report)) {
    throw new InputError(`--scores and --report both name ${report}. Give each its own file.`);
  }

  const replayed = await replayFile(path, subject, options);
  const { table, result } = replayed;
  const repaired = options.repair ? repairedColumns(replayed) : [];
  if (scores !== undefined) await writeWhole(scores, scoreChunks(table.times, result, repaired));
  if (report !== undefined) {
    const { reportPage } = await import('../report/page.ts');
    const names = { file: basename(path), subject: options.monitor ?? basename(subject.paths[0]) };
    await writeWhole(report, [reportPage(replayed, names)]);
  }
  await printLines(reportLines(table.times, result));
}

function* scoreChunks(
  times: Float64Array,
  { scores, inAlarm }: Replay,
  repaired: readonly RepairedColumn[],
): Generator<Buffer> {
  const header = ['time', 'score', 'alarm', ...repaired.flatMap(({ name }) => [name, `${name}.estimated`])];
  const columns = [scores, inAlarm, ...repaired.flatMap(({ values, isEstimate }) => [values, isEstimate])];
  const text = new TextBytes();
  text.add(Buffer.from(`${Papa.unparse([header], { escapeFormulae: true })}\n`));
  for (let row = 0; row < times.length; row++) {
    text.time(times[row]);
    for (const column of columns) {
      text.repeat(COMMA);
      if (!Number.isNaN(column[row])) text.number(column[row]);
    }
    text.repeat(LINE_END);
    if (text.isFull) yield text.take();
  }
  yield text.take();
}

function* reportLines(times: Float64Array, { changes, inAlarm }: Replay): Generator<string> {
  for (const { time, isRaised, message } of changes) {
    yield printable(`${new Date(time).toISOString()} ${isRaised ? 'raised ' : 'cleared'} ${message}`);
  }
  const alarms = counted(changes.filter(({ isRaised }) => isRaised).length, 'alarm');
  const span = formatDuration(times[times.length - 1] - times[0]);
  const standing = inAlarm.at(-1) ? ' The last still stands at the end.' : '';
  yield `${alarms} in ${counted(times.length, 'row')} over ${span}.${standing}`;
}
