import { z } from 'zod';
import type { LearningKind } from '../detector.ts';
import { weightCount } from './architecture.ts';
import { fit, type Settings } from './fit.ts';
import { type Parameters, parametersSchema, sizes } from './parameters.ts';
import { LEAST_THRESHOLD, Scorer, type ScorerState } from './scorer.ts';

const settings = z.strictObject({
  window: sizes.window.default(32).describe('The rows that the network sees at once.'),
  levels: sizes.levels
    .optional()
    .describe(
      'Levels of the Haar wavelet transform; 0 is a plain LSTM autoencoder. By default 3, or as many as a short window allows.',
    ),
  hidden: sizes.hidden.default(16).describe('Units in each LSTM, a multiple of 4.'),
  filters: sizes.filters.default(16).describe('Filters in each convolution.'),
  rounds: z
    .int()
    .min(1)
    .max(1000)
    .default(40)
    .describe('The most rounds of training. It stops sooner when it gains nothing.'),
  supervised: z
    .boolean()
    .default(true)
    .describe('Whether labelled rows, if there are any, train a classification head.'),
});

function summary(parameters: Parameters, inputs: readonly string[]): string[] {
  const { window, levels, hidden, classifies } = parameters;
  const scales = levels === 0 ? 'no wavelet branch' : `wavelet branches to level ${levels}`;
  const weights = weightCount(parameters, inputs.length).toLocaleString('en');
  return [
    `An LSTM autoencoder of ${hidden} units over windows of ${window} rows, with ${scales} and ${weights} weights.`,
    classifies ? 'It also learnt to recognise the labelled fault.' : 'It learnt from healthy rows only.',
  ];
}

export const waveletAutoencoder: LearningKind<Settings, Parameters, ScorerState> = {
  name: 'wavelet-autoencoder',
  learns: true,
  settings,
  parameters: parametersSchema,
  leastThreshold: LEAST_THRESHOLD,
  leastRows: ({ window }) => 2 * window + 16,
  fit,
  detector: (parameters, context) => new Scorer(parameters, context),
  summary,
};
