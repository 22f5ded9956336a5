import { formatDuration } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { kindNamed } from '../../models/detectors/kinds.ts';
import type { Model } from '../../models/model.ts';
import { type TrainingRun, train } from '../../models/pipeline/train.ts';
import { parseSettings } from '../../models/pipeline/training-settings.ts';
import { typedVote, voteKeys, voteOf } from '../../models/pipeline/vote-settings.ts';
import { printNotes, progressOf } from './progress.ts';
import type { ReplayFileOptions } from './replay-file.ts';
import type { SweepPoint, SweptName } from './sweep-axes.ts';
import { readRun } from './train.ts';
import { settingsOf } from './typed-options.ts';

/** The vote that is lent to a model that has none, in rows. */
const LENT_VOTE_ROWS = 12;

export interface SweepModelOptions extends ReplayFileOptions {
  readonly train?: readonly string[];
  readonly set?: readonly string[];
}

/** Trains the model's kind anew with each of these windows. */
async function retrained(
  model: Model,
  windows: ReadonlySet<number | undefined>,
  options: SweepModelOptions,
): Promise<Map<number | undefined, Model>> {
  const when = options.when ?? model.gate?.column;
  const runs: TrainingRun[] = [];
  for (const path of options.train ?? []) {
    const inputs = runs[0]?.table.columns ?? (options.columns === undefined ? model.inputs : undefined);
    runs.push(await readRun(path, inputs, { ...options, when, mayLackLabel: true }));
  }
  const settings = {
    interval: `${model.interval}ms`,
    falseAlarmsPerMonth: model.training?.falseAlarmsPerMonth,
    ...typedVote(model.vote),
    ...settingsOf(options.set ?? []),
  };
  const takesDuration = kindNamed(model.kind).settings.pick({ window: true }).safeParse({ window: '1h' }).success;
  const trainWith = (window = 0): Model => {
    const onProgress = progressOf(`Training with a window of ${formatDuration(window)}`);
    try {
      return train(runs, {
        kind: model.kind,
        settings: { ...settings, window: takesDuration ? `${window}ms` : window / model.interval },
        gate: when,
        onProgress,
      }).model;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`With a window of ${formatDuration(window)}: ${error.message}`);
    }
  };
  return new Map([...windows].map((window) => [window, trainWith(window)]));
}

/** The model for each point of a sweep. For a kind with no window of its own, `window` is the vote's. */
export async function sweepModels(
  model: Model,
  { names, points }: { names: readonly SweptName[]; points: readonly SweepPoint[] },
  options: SweepModelOptions,
): Promise<Model[]> {
  const kind = kindNamed(model.kind);
  if (!kind.learns) {
    throw new InputError(`${kind.name} is a rule, with no threshold or vote to sweep. Change its settings instead.`);
  }
  const typed = settingsOf(options.set ?? []);
  const retrains = names.includes('window') && 'window' in kind.settings.shape;
  if (retrains && !options.train) {
    throw new InputError(
      `Each window needs a newly trained ${kind.name} model. Give the training data with --train FILE, or sweep the window of the vote with --sweep vote.`,
    );
  }
  if (!retrains && (options.train || Object.keys(typed).some((key) => !(key in voteKeys)))) {
    throw new InputError('This sweep trains nothing, so it takes no --train, and --set only vote, step and tau.');
  }
  if (!retrains && names.includes('window')) {
    if (names.includes('vote'))
      throw new InputError(`For ${kind.name}, "window" is the vote's. Sweep only one of them.`);
    printNotes([`${kind.name} has no window of its own, so "window" is that of the vote.`]);
  }
  const fixed = parseSettings(kind, { ...typedVote(model.vote), ...typed }, { isPartial: true });
  const models = retrains ? await retrained(model, new Set(points.map(({ window }) => window)), options) : undefined;

  const sweepsVote = names.includes('vote') || (names.includes('window') && !retrains);
  const needsVote = names.includes('tau') || names.includes('step');
  const lent = needsVote && !sweepsVote && !fixed.vote ? LENT_VOTE_ROWS * model.interval : undefined;
  if (lent)
    printNotes([`The model does not vote, so a vote over ${formatDuration(lent)} is tried. --set vote changes it.`]);

  return points.map(({ window, threshold, ...swept }) => {
    const base = models?.get(window) ?? model;
    const vote = swept.vote ?? (retrains ? undefined : window) ?? fixed.vote ?? lent;
    return { ...base, threshold: threshold ?? base.threshold, ...voteOf({ ...fixed, ...swept, vote }, base.interval) };
  });
}
