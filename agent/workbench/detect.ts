import { formatDuration } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import type { Model } from '../../models/model.ts';
import { withGate } from '../../models/pipeline/train.ts';
import { intervalOf } from '../../models/pipeline/training-rows.ts';
import type { Table } from '../../models/table.ts';
import type { DataOptions } from '../cli/data-options.ts';
import { counted, printLines } from '../cli/output.ts';
import { openDataFile } from '../datafiles/data-file.ts';
import { printable } from '../log.ts';
import { columnFor, columnsFor } from './input-columns.ts';
import { checkOutput, writeWhole } from './output-file.ts';
import { printNotes, progressOf } from './progress.ts';
import { type Replay, replay } from './replay.ts';
import { loadSubject, type SubjectOptions } from './replay-subject.ts';
import { columnList, readOptionsOf } from './typed-options.ts';

export interface DetectOptions extends DataOptions, SubjectOptions {
  readonly scores?: string;
  readonly columns?: string;
  readonly when?: string;
}

const CHUNK_CHARACTERS = 2 ** 18;

export async function detectInFile(path: string, options: DetectOptions): Promise<void> {
  const subject = loadSubject(options);
  if (options.scores !== undefined) checkOutput('--scores', options.scores, [path, ...subject.paths]);
  const file = await openDataFile(path, { ...readOptionsOf(options), onProgress: progressOf(`Reading ${path}`) });

  const source = { ...file, path };
  const notes: string[] = [];
  const inputs = subject.inputs.map(({ name }) => name);
  const columns =
    options.columns === undefined ? columnsFor(inputs, source, notes) : columnList(options.columns, file.columns);
  if (columns.length !== inputs.length) {
    throw new InputError(
      `--columns names ${columns.length}, but the model takes ${inputs.length}: ${inputs.join(', ')}.`,
    );
  }
  const { gate } = subject.model;
  const gateAdvice = 'Name the column that says when the machine runs with --when.';
  const when = options.when ?? (gate && columnFor(gate.column, source, gateAdvice, notes));
  const model = when !== undefined && !gate ? withGate(subject.model, when) : subject.model;

  const { table, flags, notes: readingNotes } = await file.read({ columns, flags: when === undefined ? [] : [when] });
  printNotes([...notes, ...readingNotes], path);
  const empty = table.columns.find((_, input) => table.values[input].every(Number.isNaN));
  if (empty) throw new InputError(`${path}: column "${empty}" has no readings, so the model cannot judge it.`);

  const labels = table.columns.map((name, input) => ({ name, unit: subject.inputs[input].unit }));
  const result = replay(model, table, { labels, gate: flags[0], onProgress: progressOf('Replaying') });
  printNotes(cautions(model, table, result), path);
  if (options.scores !== undefined) await writeWhole(options.scores, scoreChunks(table.times, result));
  await printLines(reportLines(table.times, result));
}

/** Reasons why "no alarms" may not mean that all is well. */
function cautions(model: Model, table: Table, { scores }: Replay): string[] {
  const found: string[] = [];
  const interval = intervalOf([{ table }]);
  if (interval > 1.5 * model.interval) {
    found.push(
      `Readings are ${formatDuration(interval)} apart, but the model expects one every ${formatDuration(model.interval)}.`,
    );
  }
  if (scores.every(Number.isNaN))
    found.push('No row was judged: the file is too short or sparse, or the machine never ran.');
  return found;
}

function* scoreChunks(times: Float64Array, { scores, inAlarm }: Replay): Generator<string> {
  let chunk = 'time,score,alarm\n';
  for (let row = 0; row < times.length; row++) {
    chunk += `${new Date(times[row]).toISOString()},${Number.isNaN(scores[row]) ? '' : scores[row]},${inAlarm[row]}\n`;
    if (chunk.length < CHUNK_CHARACTERS) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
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
