import { formatDuration } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { descriptorOf } from '../../foundation/files.ts';
import { DEFAULT_KIND, kindNamed } from '../../models/detectors/kinds.ts';
import { encodeModel } from '../../models/model-file.ts';
import { type TrainingRun, train } from '../../models/pipeline/train.ts';
import { parseSettings } from '../../models/pipeline/training-settings.ts';
import type { DataOptions } from '../cli/data-options.ts';
import { counted, printLines } from '../cli/output.ts';
import { matchNames } from '../datafiles/column-names.ts';
import { openDataFile } from '../datafiles/data-file.ts';
import { printable } from '../log.ts';
import { isSameSignal } from './input-columns.ts';
import { abnormalRows } from './label-column.ts';
import { choiceLines, promiseLines } from './model-description.ts';
import { monitorLines } from './monitor-lines.ts';
import { checkOutput, writeWhole } from './output-file.ts';
import { loadCurve } from './power-curve.ts';
import { printNotes, progressOf } from './progress.ts';
import { columnList, readOptionsOf, settingsOf } from './typed-options.ts';

const LABEL_NAME = /^(is[ _-]?)?(label|anomal|abnormal|fault|failure|changepoint)\w*$| detected$/i;

export interface TrainOptions extends DataOptions {
  readonly kind?: string;
  readonly falseAlarms?: string;
  readonly out: string;
  readonly columns?: string;
  readonly label?: string;
  readonly when?: string;
  readonly set?: readonly string[];
}

export async function trainOnFiles(paths: readonly string[], options: TrainOptions): Promise<void> {
  if (options.kind?.trim().toLowerCase() === 'wet-well') {
    throw new InputError(
      'A wet well needs no training. Give its level, pumps, area and overflow under "monitors" with "kind: wet-well", then run "picket detect DATA -c FILE --monitor NAME".',
    );
  }
  const kind = kindNamed(options.kind ?? DEFAULT_KIND);
  const settings = settingsOf(options.set ?? []);
  if (options.falseAlarms !== undefined) settings.falseAlarmsPerMonth = falseAlarmsOf(options.falseAlarms, settings);
  const sources = typeof settings.curve === 'string' ? [...paths, settings.curve] : paths;
  await loadCurve(settings);
  // A mistyped setting is reported before a long read.
  const parsed = parseSettings(kind, settings);
  checkOutput('--out', options.out, sources);

  const choose = (columns: readonly string[]) => (kind.learns ? kind.columnsRead?.(columns, parsed) : undefined);
  const runs: TrainingRun[] = [];
  for (const path of paths) runs.push(await readRun(path, runs[0]?.table.columns, { ...options, choose }));
  const { model, notes } = train(runs, { kind, settings, gate: options.when, onProgress: progressOf('Training') });
  printNotes(notes);
  await writeWhole(options.out, encodeModel(model));

  const rows = runs.reduce((sum, run) => sum + run.table.times.length, 0);
  const gate = model.gate ? ` while ${model.gate.column} is on` : '';
  const source = `${counted(rows, 'row')} at one every ${formatDuration(model.interval)}`;
  const wrote = `Wrote ${options.out}: ${model.kind} on ${model.inputs.join(', ')}${gate}, from ${source}.`;
  const lines = [wrote, ...choiceLines(model), ...promiseLines(model), '', ...monitorLines(model, options.out)];
  // Words after a model's bytes would damage it.
  if (descriptorOf(options.out) === 1) console.error(lines.map(printable).join('\n'));
  else await printLines(lines.map(printable));
}

function falseAlarmsOf(typed: string, settings: Record<string, unknown>): number {
  if ('falseAlarmsPerMonth' in settings) {
    throw new InputError('--false-alarms and --set falseAlarmsPerMonth are the same setting. Give one of them.');
  }
  const rate = Number(typed);
  if (rate > 0 && Number.isFinite(rate)) return rate;
  throw new InputError(`--false-alarms "${typed}" must be a number a month above 0, such as 1 or 0.25.`);
}

/** `level` is enough for a column called `Level [m]`. */
function withUnit(name: string, columns: readonly string[]): string {
  const alike = columns.filter((column) => isSameSignal(name, column));
  return alike.length === 1 ? alike[0] : name;
}

interface RunOptions extends Omit<TrainOptions, 'out'> {
  readonly mayLackLabel?: boolean;
  /** Picks the inputs from the file's columns where none are named. By default all are inputs. */
  readonly choose?: (columns: readonly string[]) => readonly string[] | undefined;
}

/** The first file settles the model's `inputs`; later files must have them too, in any order. */
export async function readRun(
  path: string,
  inputs: readonly string[] | undefined,
  options: RunOptions,
): Promise<TrainingRun> {
  const { when } = options;
  const file = await openDataFile(path, { ...readOptionsOf(options), onProgress: progressOf(`Reading ${path}`) });
  const lacksLabel = options.mayLackLabel && matchNames(options.label ?? '', file.columns).length === 0;
  const label = lacksLabel ? undefined : options.label;
  const columns =
    inputs ??
    (options.columns === undefined
      ? undefined
      : columnList(options.columns, file.columns).map((name) => withUnit(name, file.columns)));
  if (label !== undefined && matchNames(label, columns ?? []).length > 0) {
    throw new InputError(`"${label}" is the --label, so it cannot be an input too. Take it out of --columns.`);
  }
  const { table, flags, notes } = await file.read({
    columns,
    flags: [label, when].filter((name) => name !== undefined),
  });
  const kept = (columns ? undefined : options.choose?.(table.columns)) ?? table.columns;
  const values = table.values.filter((_, column) => kept.includes(table.columns[column]));
  const labelLike = columns ? [] : kept.filter((name) => LABEL_NAME.test(name));
  const hints = labelLike.map(
    (name) => `Column "${name}" is used as an input. If it marks faults, give it as --label.`,
  );
  printNotes([...notes, ...hints], path);
  return {
    table: { ...table, columns: inputs ?? kept, values },
    abnormal: label === undefined ? undefined : abnormalRows(flags[0], table),
    gate: when === undefined ? undefined : flags.at(-1),
  };
}
