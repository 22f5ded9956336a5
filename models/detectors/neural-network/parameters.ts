import { z } from 'zod';
import { channelSchema as networkChannel } from '../../neural/channel.ts';
import { ACTIVATIONS, type Activation, activation, dense } from '../../neural/layers.ts';
import { decodeWeights, weightsSchema } from '../../neural/network.ts';
import type { Architecture } from '../../neural/tape.ts';

export const MOST_UNITS = 256;

const channelSchema = networkChannel.extend({
  /** What the loss of this input adds, in quadrature, to the spread of a virtual sensor's target. */
  worth: z.number().nonnegative(),
});
export type Channel = z.infer<typeof channelSchema>;

export interface Shape {
  readonly activation: Activation;
  readonly hidden: number;
  /** The width of the middle layer. */
  readonly middle: number;
  /** The input that a virtual sensor predicts. An autoencoder has none. */
  readonly target?: number;
}

export interface Parameters extends Shape {
  readonly channels: readonly Channel[];
  readonly weights: string;
}

export function parametersSchema(inputCount: number): z.ZodType<Parameters> {
  const units = z.int().min(1).max(MOST_UNITS);
  return z
    .strictObject({
      activation: z.enum(ACTIVATIONS),
      hidden: units,
      middle: units,
      target: z.int().min(0).lt(inputCount).optional(),
      channels: z.array(channelSchema).length(inputCount),
      weights: weightsSchema,
    })
    .refine((parameters) => decodeWeights(parameters.weights).length === weightCount(parameters, inputCount));
}

/** The first layer takes each input's value and whether it is hidden. */
function layerWidths({ hidden, middle, target }: Shape, inputCount: number): number[] {
  return [2 * inputCount, hidden, middle, ...(target === undefined ? [hidden] : []), inputCount];
}

function weightCount(shape: Shape, inputCount: number): number {
  const widths = layerWidths(shape, inputCount);
  return widths.slice(1).reduce((sum, units, layer) => sum + (widths[layer] + 1) * units, 0);
}

/** The output layer is linear, and so is a bottleneck, which cannot afford a dead unit. */
export function architectureOf(shape: Shape, inputCount: number): Architecture {
  const [features, ...widths] = layerWidths(shape, inputCount);
  return (tape, batchSize) => {
    const input = tape.data(batchSize, features);
    const output = widths.reduce((previous, units, layer) => {
      const sums = dense(tape, previous, units);
      const isLinear = layer === widths.length - 1 || (layer === 1 && shape.target === undefined);
      return isLinear ? sums : activation(tape, sums, shape.activation);
    }, input);
    return { input, output };
  };
}

/** A reading as the network sees it. */
export function standardised(value: number, { centre, scale, low, high }: Channel): number {
  if (scale === 0) return NaN;
  return (Math.min(high, Math.max(low, value)) - centre) / scale;
}

/** Writes one input's two features from `at`. NaN hides it. */
export function writeFeatures(features: Float32Array, at: number, standard: number): void {
  const isHidden = Number.isNaN(standard);
  features[at] = isHidden ? 0 : standard;
  features[at + 1] = isHidden ? 1 : 0;
}
