import { formatQuantity } from '../../foundation/quantity.ts';
import type { Model } from '../../models/model.ts';
import { createPipeline } from '../../models/pipeline/pipeline.ts';
import type { Training } from '../../models/pipeline/train.ts';
import type { HistoryRow } from './history-rows.ts';

type Run = readonly HistoryRow[];

/** Rows before an accepted stretch: enough to fill a detector's windows, and enough to hold the change itself. */
const WARM_UP_ROWS = 500;
const LEAD_IN_ROWS = 10;
/** Accepted rows are repeated until they are this many for each row of the history: too many to pass for a fault. */
const WEIGHT = 0.5;
/** The same behaviour will score a little differently next time. */
const MARGIN = 1.25;

/** Each accepted stretch, with up to `lead` rows before it. */
function acceptedStretches(runs: readonly Run[], lead: number): Run[] {
  return runs.flatMap((run) => {
    const stretches: Run[] = [];
    for (let first = 0, end = 0; end < run.length; end++) {
      if (!run[end].isNormal) first = end + 1;
      else if (!run[end + 1]?.isNormal) stretches.push(run.slice(Math.max(0, first - lead), end + 1));
    }
    return stretches;
  });
}

function highestScore(model: Model, stretches: readonly Run[]): number {
  let highest = 0;
  for (const rows of stretches) {
    const pipeline = createPipeline(model);
    for (const { time, values, isNormal } of rows) {
      pipeline.push(time, values, Number.NaN);
      if (isNormal && pipeline.score > highest) highest = pipeline.score;
    }
  }
  return highest;
}

/**
 * Trains a model that stays quiet through what operators marked as normal. Training shrugs off rare behaviour as a
 * fault, so such stretches are given more weight if they need it, and the threshold is raised as a last resort.
 */
export function trainAccepting(runs: readonly Run[], train: (runs: readonly Run[]) => Training): Training {
  const replayed = acceptedStretches(runs, WARM_UP_ROWS);
  const attempt = (chosen: readonly Run[]): Training & { excess: number } => {
    const training = train(chosen);
    return { ...training, excess: (MARGIN * highestScore(training.model, replayed)) / training.model.threshold };
  };
  const plain = attempt(runs);
  if (!(plain.excess > 1)) return plain;

  const examples = acceptedStretches(runs, LEAD_IN_ROWS);
  const copies = Math.ceil((WEIGHT * runs.flat().length) / examples.flat().length / 2);
  // At both ends, so that the rows that are fitted and those that are held out have their share.
  const repeated = Array.from({ length: copies }, () => examples).flat();
  const weighted = attempt([...repeated, ...runs, ...repeated]);
  const { model, notes, excess } = weighted.excess < plain.excess ? weighted : plain;
  const best = { ...model, training: plain.model.training };
  if (excess <= 1) return { model: best, notes };

  const threshold = excess * model.threshold;
  const change = `from ${formatQuantity(model.threshold)} to ${formatQuantity(threshold)}`;
  const note = `To keep quiet through what was marked as normal, the threshold rose ${change}, so smaller faults will be missed.`;
  return { model: { ...best, threshold }, notes: [note, ...notes] };
}
