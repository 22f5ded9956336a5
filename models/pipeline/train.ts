import { formatDuration, MINUTE, type Milliseconds } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { type Kind, type LearningKind, type Row, valueIn } from '../detectors/detector.ts';
import { kindNamed } from '../detectors/kinds.ts';
import type { Model, ModelGate } from '../model.ts';
import { MOST_INPUTS } from '../model-file.ts';
import { fitWithThreshold } from './fitting.ts';
import { TrainingHistory } from './training-history.ts';
import { normalsOf } from './training-record.ts';
import { intervalOf, type TrainingRun } from './training-rows.ts';
import { parseSettings, type SharedSettings } from './training-settings.ts';
import { voteOf } from './vote-settings.ts';

export type { TrainingRun };

/** After a start the first three readings are not judged, as far as they come within ten minutes. */
const BLANKED_INTERVALS = 2.5;
const LONGEST_BLANK: Milliseconds = 10 * MINUTE;

export interface TrainingOptions {
  readonly kind: string | Kind;
  /** As typed by the user: the kind's own, and `falseAlarmsPerMonth`, `interval`, `seed` and those of voting. */
  readonly settings: Record<string, unknown>;
  /** The name of the point that each run's `gate` holds. */
  readonly gate?: string;
  /** Called now and then with the share of the work that is done, from 0 to 1. */
  readonly onProgress?: (share: number) => void;
}

export interface Training {
  readonly model: Model;
  /** What the user should know about the data or the model, a sentence or two each. */
  readonly notes: string[];
}

function resolve(kind: string | Kind): Kind {
  return typeof kind === 'string' ? kindNamed(kind) : kind;
}

function gateOn(column: string | undefined, interval: Milliseconds): { gate?: ModelGate } {
  return column === undefined ? {} : { gate: { column, blank: Math.min(BLANKED_INTERVALS * interval, LONGEST_BLANK) } };
}

function checkInputCount(inputs: readonly string[]): void {
  if (inputs.length >= 1 && inputs.length <= MOST_INPUTS) return;
  throw new InputError(`A model takes from 1 to ${MOST_INPUTS} inputs, not ${inputs.length}.`);
}

/** The same model, judging only while the point `gate` is non-zero. */
export function withGate(model: Model, gate: string): Model {
  return { ...model, ...gateOn(gate, model.interval) };
}

/** A model of a kind that needs no data. `settings` are already parsed; `every` is the slowest input's interval. */
export function ruleModel(
  kindOrName: string | Kind,
  settings: unknown,
  inputs: readonly string[],
  options: { readonly every: Milliseconds; readonly gate?: string },
): Model {
  const kind = resolve(kindOrName);
  if (kind.learns) throw new InputError(`${kind.name} learns from data. Make a model with "picket train".`);
  checkInputCount(inputs);
  const { every: interval, gate } = options;
  const parameters = kind.configure(settings);
  return { kind: kind.name, inputs, interval, ...gateOn(gate, interval), threshold: 0, parameters };
}

function checkEnoughRows(
  rows: readonly Row[],
  inputs: readonly string[],
  needed: number,
  interval: Milliseconds,
): void {
  inputs.forEach((name, input) => {
    const count = rows.reduce((sum, row) => sum + (Number.isNaN(valueIn(row, input)) ? 0 : 1), 0);
    if (count >= needed) return;
    throw new InputError(
      `Column "${name}" has ${count} usable rows at one every ${formatDuration(interval)}, and training needs ${needed}. Give a longer history, or leave the column out.`,
    );
  });
}

function learn(
  kind: LearningKind,
  runs: readonly TrainingRun[],
  settings: SharedSettings,
  interval: Milliseconds,
  { gate: gateColumn, onProgress }: TrainingOptions,
): Training {
  const inputs = runs[0].table.columns;
  const gating = gateOn(gateColumn, interval);
  if (kind.needsLabels?.(settings) && !runs.some((run) => run.abnormal)) {
    throw new InputError(`${kind.name} learns from labelled faults. Name the column that marks them with --label.`);
  }
  const voting = voteOf(settings, interval);
  const history = new TrainingHistory(runs, interval, gating.gate);
  const { rows } = history;
  checkEnoughRows(rows, inputs, 2 * kind.leastRows(settings, interval), interval);

  const { falseAlarmsPerMonth } = settings;
  const fitted = fitWithThreshold(kind, history, settings, { inputs, interval, onProgress, ...voting });
  const { parameters, threshold, supportedFalseAlarmsPerMonth, notes } = fitted;
  const training = {
    rows: rows.length,
    firstTime: rows.reduce((first, row) => Math.min(first, row.time), Infinity),
    lastTime: rows.reduce((last, row) => Math.max(last, row.time), -Infinity),
    falseAlarmsPerMonth,
    supportedFalseAlarmsPerMonth,
    normals: normalsOf(rows, inputs.length),
  };
  const still = inputs.filter((_, input) => training.normals[input].low === training.normals[input].high);
  if (still.length > 0 && !kind.ownThreshold) {
    notes.push(
      `${still.join(', ')} hardly moved in training, so a first move may alarm. If the machine was at rest, gate on its running ("when") and train again.`,
    );
  }
  onProgress?.(1);
  return { model: { kind: kind.name, inputs, interval, ...gating, ...voting, threshold, training, parameters }, notes };
}

/** Every run has the same columns, which become the model's inputs. */
export function train(runs: readonly TrainingRun[], options: TrainingOptions): Training {
  const kind = resolve(options.kind);
  const settings = parseSettings(kind, options.settings);
  const inputs = runs[0]?.table.columns ?? [];
  checkInputCount(inputs);
  const odd = runs.find(({ table }) => JSON.stringify(table.columns) !== JSON.stringify(inputs));
  if (odd) {
    throw new InputError(
      `Every run needs the same columns, but one has ${inputs.join(', ')} and another ${odd.table.columns.join(', ')}.`,
    );
  }
  const interval = settings.interval ?? intervalOf(runs);
  if (Number.isNaN(interval)) throw new InputError('No column has two readings to train on. Give a longer history.');
  if (kind.learns) return learn(kind, runs, settings, interval, options);
  if (voteOf(settings, interval).vote) {
    throw new InputError(`${kind.name} is a rule, and does not vote. Delay its alarm with "for".`);
  }
  return { model: ruleModel(kind, settings, inputs, { every: interval, gate: options.gate }), notes: [] };
}
