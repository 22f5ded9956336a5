// Detectors of other kinds that `auto` runs beside its own checks.

import { z } from 'zod';
import { InputError } from '../../../foundation/errors.ts';
import { fitWithThreshold } from '../../pipeline/fitting.ts';
import { parseSettings, type SharedSettings } from '../../pipeline/training-settings.ts';
import type { FitContext, LabelledRun, LearningKind, Row } from '../detector.ts';
import { discord } from '../discord/discord.ts';
import { icing } from '../icing/index.ts';
import { movingPca } from '../moving-pca/index.ts';
import { neuralNetwork } from '../neural-network/index.ts';
import { oneClassSvm } from '../one-class-svm/index.ts';
import { precriticalCuts } from '../precritical-cuts/index.ts';
import { robustRegression } from '../robust-regression/index.ts';
import { symbolicHmm } from '../symbolic-hmm/index.ts';
import { waveletAutoencoder } from '../wavelet-autoencoder/index.ts';

const GUEST_KINDS: readonly LearningKind[] = [
  discord,
  movingPca,
  robustRegression,
  oneClassSvm,
  neuralNetwork,
  waveletAutoencoder,
  symbolicHmm,
  precriticalCuts,
  icing,
];

export const GUEST_NAMES = GUEST_KINDS.map(({ name }) => name) as [string, ...string[]];

export function guestKind(name: string): LearningKind {
  return GUEST_KINDS[GUEST_NAMES.indexOf(name)];
}

export interface Guest {
  readonly kind: string;
  /** Which of the model's inputs it takes, in its own order. */
  readonly inputs: number[];
  /** Whether `auto` chose it unasked. */
  readonly isChosen: boolean;
  /** The guest's own threshold. */
  readonly limit: number;
  readonly parameters: unknown;
}

export function guestSchema(inputCount: number): z.ZodType<Guest> {
  return z
    .strictObject({
      kind: z.enum(GUEST_NAMES),
      inputs: z.array(z.int().nonnegative().lt(inputCount)).min(1).max(inputCount),
      isChosen: z.boolean(),
      limit: z.number().positive(),
      parameters: z.unknown(),
    })
    .transform((guest, context) => {
      const result = guestKind(guest.kind).parameters(guest.inputs.length).safeParse(guest.parameters);
      if (result.success) return { ...guest, parameters: result.data };
      context.addIssue({ code: 'custom', path: ['parameters'], message: result.error.message });
      return z.NEVER;
    });
}

/** A guest runs with its kind's default settings. */
export function guestSettings(name: string): SharedSettings {
  return parseSettings(guestKind(name), {});
}

/** The runs up to their healthy row with this index. */
function labelledBefore(runs: readonly LabelledRun[], healthyRows: number): LabelledRun[] {
  let left = healthyRows;
  return runs.flatMap(({ rows, abnormal }) => {
    let end = 0;
    for (; end < rows.length && (left > 0 || (end > 0 && abnormal[end])); end++) if (!abnormal[end]) left--;
    return end > 0 ? [{ rows: rows.slice(0, end), abnormal: abnormal.subarray(0, end) }] : [];
  });
}

export type Invitation = Pick<Guest, 'kind' | 'inputs' | 'isChosen'>;

/** Fits a guest, and finds its limit as training it alone would. */
export function fitGuest(
  invitation: Invitation,
  rows: readonly Row[],
  falseAlarmsPerMonth: number | undefined,
  context: FitContext,
): Guest {
  const kind = guestKind(invitation.kind);
  const { interval, onProgress, seed } = context;
  const defaults = guestSettings(kind.name);
  const settings = { ...defaults, seed, falseAlarmsPerMonth: falseAlarmsPerMonth ?? defaults.falseAlarmsPerMonth };
  if (kind.needsLabels?.(settings) && !context.labelled) {
    throw new InputError(`${kind.name} learns from labelled faults. Name the column that marks them with --label.`);
  }
  const takesAll =
    invitation.inputs.length === context.inputs.length && invitation.inputs.every((input, at) => input === at);
  const narrowed = (wide: readonly Row[]): readonly Row[] =>
    takesAll
      ? wide
      : wide.map(({ time, steps, values }) => ({
          time,
          steps,
          values: Float64Array.from(invitation.inputs, (input) => values[input]),
        }));
  const history = {
    rows: narrowed(rows),
    labelledBefore: (end: number): LabelledRun[] | undefined => {
      const runs = context.labelled && (end < rows.length ? labelledBefore(context.labelled, end) : context.labelled);
      return runs?.map((run) => ({ ...run, rows: narrowed(run.rows) }));
    },
  };
  const inputs = invitation.inputs.map((input) => context.inputs[input]);
  const { parameters, threshold, notes } = fitWithThreshold(kind, history, settings, { inputs, interval, onProgress });
  for (const note of notes) context.note?.(`${kind.name}: ${note}`);
  return { ...invitation, limit: threshold, parameters };
}

export function summariseGuest(
  { kind: name, inputs, isChosen, parameters }: Guest,
  names: readonly string[],
): string[] {
  const own = inputs.map((input) => names[input]);
  const why = isChosen ? 'because they are named as wind speed, power and outdoor temperature' : 'as asked';
  const details = guestKind(name).summary?.(parameters, own) ?? [];
  return [`The ${name} detector on ${own.join(', ')}, ${why}.`, ...details.map((line) => `  ${line}`)];
}
