import { z } from 'zod';
import { choice } from '../../../foundation/choice.ts';
import { formatQuantity } from '../../../foundation/quantity.ts';
import { ACTIVATIONS } from '../../neural/layers.ts';
import type { LearningKind } from '../detector.ts';
import { fit, type Settings } from './fit.ts';
import { MOST_UNITS, type Parameters, parametersSchema } from './parameters.ts';
import { type ResidualState, Residuals } from './residuals.ts';

const units = z.int().min(1).max(MOST_UNITS);

const settings = z.strictObject({
  target: z
    .string()
    .optional()
    .describe('The input to predict from the others. Without it, the network is an autoencoder of all inputs.'),
  activation: choice(ACTIVATIONS).default('tanh').describe('The activation of the hidden layers.'),
  hidden: units.default(32).describe('Units in each hidden layer.'),
  bottleneck: units
    .optional()
    .describe("Units in the autoencoder's middle layer. By default, a third of the inputs that vary, from 1 to 8."),
});

function summary({ activation, hidden, middle, target, channels }: Parameters, inputs: readonly string[]): string[] {
  const layers = `two ${activation} layers of ${hidden} units`;
  if (target === undefined) return [`An autoencoder with ${layers} around a bottleneck of ${middle}.`];
  const spread = formatQuantity(channels[target].spread, undefined, 2);
  if (inputs.length === 1)
    return [`${inputs[target]} has no drivers, so it is held to its usual level, with a spread of ${spread}.`];
  return [
    `A virtual sensor with ${layers}. It predicts ${inputs[target]} from the other inputs, with a spread of ${spread}.`,
  ];
}

export const neuralNetwork: LearningKind<Settings, Parameters, ResidualState> = {
  name: 'neural-network',
  learns: true,
  settings,
  parameters: parametersSchema,
  leastThreshold: 5,
  leastRows: () => 32,
  fit,
  detector: (parameters, context) => new Residuals(parameters, context),
  summary,
};
