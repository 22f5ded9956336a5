import { z } from 'zod';
import { type Channel, channelSchema } from '../../neural/channel.ts';
import { decodeHalves } from '../../neural/network.ts';
import { type Shape, weightCount } from './architecture.ts';

export const sizes = {
  window: z.int().min(4).max(256),
  levels: z.int().min(0).max(6),
  hidden: z.int().min(4).max(64).multipleOf(4),
  filters: z.int().min(1).max(64),
};

export interface Parameters extends Shape {
  readonly channels: readonly Channel[];
  /** For each input and then each branch: a high but healthy root mean square error, in the input's scales. */
  readonly spreads: readonly number[];
  /** In float16. */
  readonly weights: string;
}

/** The coarsest branch needs two steps. */
export const mostLevels = (window: number): number => Math.floor(Math.log2(window)) - 1;

export function parametersSchema(inputCount: number): z.ZodType<Parameters> {
  return z
    .strictObject({
      ...sizes,
      classifies: z.boolean(),
      channels: z.array(channelSchema).length(inputCount),
      spreads: z.array(z.number().positive()),
      weights: z.string(),
    })
    .refine((parameters) => {
      const { window, levels, spreads } = parameters;
      const weights = decodeHalves(parameters.weights);
      const isWhole = weights.length === weightCount(parameters, inputCount) && weights.every(Number.isFinite);
      return isWhole && levels <= mostLevels(window) && spreads.length === inputCount * (levels + 1);
    });
}
