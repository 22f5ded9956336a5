import { formatDuration, type Milliseconds } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { misfitsOf } from '../../models/input-fit.ts';
import type { Model } from '../../models/model.ts';
import type { InputLabel } from '../../models/pipeline/contract.ts';
import { withGate } from '../../models/pipeline/train.ts';
import { intervalOf } from '../../models/pipeline/training-rows.ts';
import type { Table } from '../../models/table.ts';
import type { DataOptions } from '../cli/data-options.ts';
import { matchNames } from '../datafiles/column-names.ts';
import { openDataFile } from '../datafiles/data-file.ts';
import { columnFor, columnsFor, vouchesFor } from './input-columns.ts';
import { abnormalRows } from './label-column.ts';
import { printNotes, progressOf } from './progress.ts';
import { type Replay, replay } from './replay.ts';
import type { Subject } from './replay-subject.ts';
import { columnList, readOptionsOf } from './typed-options.ts';

export interface ReplayFileOptions extends DataOptions {
  readonly columns?: string;
  readonly when?: string;
  readonly label?: string;
}

export interface ReplayedFile {
  readonly model: Model;
  readonly table: Table;
  readonly labels: readonly InputLabel[];
  /** The usual time between the slowest column's readings. */
  readonly interval: Milliseconds;
  /** 1 for each row that `--label` marks; empty without that option. */
  readonly abnormal: Uint8Array;
  /** The gate's column, if the model has one. */
  readonly running?: Float64Array;
  readonly result: Replay;
  /** What was printed about the file and its columns. */
  readonly notes: readonly string[];
}

/** Finds the subject's inputs in a data file, refuses the wrong ones, and replays the rest. */
export async function replayFile(path: string, subject: Subject, options: ReplayFileOptions): Promise<ReplayedFile> {
  const file = await openDataFile(path, {
    ...readOptionsOf(options),
    assumedInterval: subject.model.interval,
    onProgress: progressOf(`Reading ${path}`),
  });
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
  const { label } = options;
  if (label !== undefined && matchNames(label, columns).length > 0) {
    throw new InputError(`"${label}" is an input of the model, so it cannot be the --label. Train with --label too.`);
  }
  const { gate } = subject.model;
  const gateAdvice = 'Name the column that says when the machine runs with --when.';
  const when = options.when ?? (gate && columnFor(gate.column, source, gateAdvice, notes));
  const model = when !== undefined && !gate ? withGate(subject.model, when) : subject.model;

  const read = await file.read({ columns, flags: [when, label].filter((name) => name !== undefined) });
  const { table, flags } = read;
  notes.push(...read.notes);
  printNotes(notes, path);
  const empty = table.columns.find((_, input) => table.values[input].every(Number.isNaN));
  if (empty) throw new InputError(`${path}: column "${empty}" has no readings, so the model cannot judge it.`);
  const doubts = checkFit(path, model, table);

  const labels = table.columns.map((name, input) => ({ name, unit: subject.inputs[input].unit }));
  const running = when === undefined ? undefined : flags[0];
  const result = replay(model, table, { labels, gate: running, onProgress: progressOf('Replaying') });
  const interval = intervalOf([{ table }]) || model.interval;
  doubts.push(...cautions(model, interval, result));
  printNotes(doubts, path);
  const abnormal = label === undefined ? new Uint8Array() : abnormalRows(flags[flags.length - 1], table);
  return { model, table, labels, interval, abnormal, running, result, notes: [...notes, ...doubts] };
}

/** Under the model's own names a misfit may be a rewired or rescaled sensor, which must alarm: it is only noted. */
function checkFit(path: string, model: Model, table: Table): string[] {
  const misfits = misfitsOf(model, table);
  const isVouchedFor = (input: number): boolean => vouchesFor(table.columns[input], model.inputs[input]);
  const refused = misfits.filter(({ inputs }) => !inputs.every(isVouchedFor));
  if (refused.length === 0) return misfits.map(({ reason }) => reason);
  const advice = `The model takes ${model.inputs.join(', ')}, in that order and in the units it was trained on. If these columns are right, train a model on them.`;
  throw new InputError([...refused.map(({ reason }) => `${path}: ${reason}`), advice].join('\n'));
}

/** Reasons why "no alarms" may not mean that all is well. */
function cautions(model: Model, interval: Milliseconds, { scores }: Replay): string[] {
  const found: string[] = [];
  if (interval > 1.5 * model.interval) {
    found.push(
      `Readings are ${formatDuration(interval)} apart, but the model expects one every ${formatDuration(model.interval)}.`,
    );
  }
  if (scores.every(Number.isNaN))
    found.push('No row was judged: the file is too short or sparse, or the machine never ran.');
  return found;
}
