import { z } from 'zod';
import type { LearningKind } from '../detector.ts';
import { fitCuts } from './fit.ts';
import { CLEARS_AFTER, type CutsModel, parametersFor, THRESHOLD } from './parameters.ts';
import { CutsScorer, type CutsState } from './scorer.ts';
import { summaryOf } from './summary.ts';

const LEAST_ROWS = 16;

const settings = z.strictObject({
  sensitivity: z
    .number()
    .min(0.5)
    .max(1)
    .default(0.998)
    .describe('The share of labelled rows, in runs left out of training, that the margin takes in.'),
});

export const precriticalCuts: LearningKind<z.infer<typeof settings>, CutsModel, CutsState> = {
  name: 'precritical-cuts',
  learns: true,
  settings,
  parameters: parametersFor,
  leastThreshold: THRESHOLD,
  ownThreshold: () => THRESHOLD,
  clearsAfter: CLEARS_AFTER,
  needsLabels: () => true,
  leastRows: () => LEAST_ROWS,
  fit: (_, { sensitivity }, context) => fitCuts(sensitivity, context),
  detector: (model, context) => new CutsScorer(model, context),
  summary: summaryOf,
};
