import { z } from 'zod';
import { choice } from '../../../foundation/choice.ts';
import { DAY, duration, formatDuration, type Milliseconds } from '../../../foundation/duration.ts';
import { InputError } from '../../../foundation/errors.ts';
import { componentsOf, fitGaussian, subtract } from '../../multivariate/gaussian.ts';
import { cleanPoints, sampleOf, scaleSchema, scalesOf, standardise } from '../../multivariate/scaling.ts';
import type { FitContext, LearningKind, Row } from '../detector.ts';
import { driftSchema, fitDrift, MOST_WINDOW_POINTS } from './drift.ts';
import { Frozen, fitFrozen } from './frozen.ts';
import { GROSS_SCORE, type PcaModel, PcaScorer, type PcaState } from './scorer.ts';

const RULES = ['calibrated', 'three-sigma'] as const;
const LEAST_ROWS = 32;
const SHORTEST_WINDOW = 16;
const DEFAULT_WINDOWS = 8;
const LONGEST_DEFAULT: Milliseconds = 7 * DAY;
const MOST_REFERENCE_POINTS = 20_000;

const settings = z.strictObject({
  window: duration(1)
    .optional()
    .describe(
      'Length of the sliding window; it should span whole cycles. By default an eighth of the history, in whole days if it reaches one, and at most 7 days.',
    ),
  rule: choice(RULES)
    .default('calibrated')
    .describe('When the window alarms: `calibrated` keeps the false-alarm rate; `three-sigma` is the published rule.'),
  explained: z.number().gt(0).max(1).default(0.9).describe('The share of the variance that T2 covers; Q is the rest.'),
});
type Settings = z.infer<typeof settings>;

function chosenRows(window: Milliseconds, interval: Milliseconds): number {
  const rows = Math.round(window / interval);
  if (rows >= SHORTEST_WINDOW) return rows;
  throw new InputError(
    `The window is ${rows} rows at one every ${formatDuration(interval)}, and must be at least ${SHORTEST_WINDOW}. Change "window" or "interval".`,
  );
}

function defaultRows(rowCount: number, interval: Milliseconds): number {
  const span = Math.min(LONGEST_DEFAULT, (rowCount * interval) / DEFAULT_WINDOWS);
  return Math.max(SHORTEST_WINDOW, Math.round((span >= DAY ? span - (span % DAY) : span) / interval));
}

function fit(rows: readonly Row[], { window, rule, explained }: Settings, { interval, seed }: FitContext): PcaModel {
  const sample = sampleOf(rows, seed);
  const scales = scalesOf(sample);
  const gaussian = fitGaussian(cleanPoints(sample, scales), scales);
  const model = { scales, mean: [...gaussian.mean], frozen: fitFrozen(gaussian, explained), rule };
  if (scales.length === 1) return model;

  const span = window === undefined ? defaultRows(rows.length, interval) : chosenRows(window, interval);
  const stride = Math.ceil(span / MOST_WINDOW_POINTS);
  const frozen = new Frozen(model.frozen);
  const point = new Float64Array(scales.length);
  const points: Float64Array[] = [];
  for (let row = Math.max(0, rows.length - MOST_REFERENCE_POINTS * stride); row < rows.length; row += stride) {
    subtract(standardise(rows[row].values, scales, point), model.mean, point);
    if (frozen.score(point) <= GROSS_SCORE) points.push(frozen.conditional.filled.slice());
  }
  const reference = componentsOf(gaussian.covariance, sample.length);
  const drift = fitDrift(points, reference, Math.round(span / stride), stride);
  return drift ? { ...model, drift } : model;
}

export const movingPca: LearningKind<Settings, PcaModel, PcaState> = {
  name: 'moving-pca',
  learns: true,
  settings,
  parameters(inputCount) {
    const vector = z.array(z.number()).length(inputCount);
    return z.strictObject({
      scales: z.array(scaleSchema).length(inputCount),
      mean: vector,
      frozen: z.strictObject({
        variances: z.array(z.number().positive()).length(inputCount),
        axes: z.array(vector).length(inputCount),
        kept: z.int().min(1).max(inputCount),
      }),
      drift: driftSchema(inputCount).optional(),
      rule: z.enum(RULES),
    });
  },
  leastThreshold: 4,
  leastRows: ({ window }, interval) => (window === undefined ? LEAST_ROWS : 3 * chosenRows(window, interval)),
  fit,
  detector: (model, context) => new PcaScorer(model, context),
  summary: ({ frozen, drift, rule }, inputs) => [
    `T2 covers ${frozen.kept} of ${inputs.length} principal components${frozen.kept < inputs.length ? ', and Q the rest' : ''}.`,
    drift
      ? `A window of ${drift.length * drift.stride} rows follows the leading component, under the ${rule} rule.`
      : 'No window follows the leading component: that takes two inputs and a history of two windows.',
  ],
};
