import { z } from 'zod';
import { formatQuantity } from '../../../foundation/quantity.ts';
import { fitGaussian } from '../../multivariate/gaussian.ts';
import { cleanPoints, sampleOf, scaleSchema, scalesOf } from '../../multivariate/scaling.ts';
import type { FitContext, LearningKind, Row } from '../detector.ts';
import { type SvmModel, SvmScorer } from './scorer.ts';
import { solve } from './smo.ts';

const LEAST_ROWS = 32;
/** Rows with holes are left out while at least this share is whole; otherwise the holes are filled. */
const WHOLE_SHARE = 0.9;

const settings = z.strictObject({
  nu: z
    .number()
    .min(0.001)
    .max(0.9)
    .default(0.05)
    .describe('The share of training rows that may lie outside the boundary.'),
  gamma: z
    .number()
    .min(1e-4)
    .max(100)
    .optional()
    .describe('How tightly the boundary follows the standardised data. By default 1 over the number of inputs.'),
});
type Settings = z.infer<typeof settings>;

function fit(rows: readonly Row[], chosen: Settings, { seed }: FitContext): SvmModel {
  const sample = sampleOf(rows, seed);
  const scales = scalesOf(sample);
  const cleaned = cleanPoints(sample, scales);
  const whole = cleaned.filter((point) => !point.includes(NaN));
  const points = whole.length >= WHOLE_SHARE * cleaned.length ? whole : fitGaussian(cleaned, scales).points;

  const { nu, gamma = 1 / scales.length } = chosen;
  const { weights, rho } = solve(points, nu, gamma);
  const support = [...weights.keys()]
    .filter((row) => weights[row] > 0)
    .map((row) => ({ weight: weights[row], point: Array.from(points[row], (value) => Math.round(value * 1e5) / 1e5) }));
  return { scales, gamma, rho, support };
}

export const oneClassSvm: LearningKind<Settings, SvmModel, null> = {
  name: 'one-class-svm',
  learns: true,
  settings,
  parameters: (inputCount) =>
    z.strictObject({
      scales: z.array(scaleSchema).length(inputCount),
      gamma: z.number().positive(),
      rho: z.number().positive(),
      support: z
        .array(z.strictObject({ weight: z.number().positive(), point: z.array(z.number()).length(inputCount) }))
        .min(1),
    }),
  leastThreshold: 2,
  leastRows: () => LEAST_ROWS,
  fit,
  detector: (model) => new SvmScorer(model),
  summary: ({ support, gamma }) => [
    `${support.length} support vectors outline the normal states, with gamma ${formatQuantity(gamma)}.`,
  ],
};
