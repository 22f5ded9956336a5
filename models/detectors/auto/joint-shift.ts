import { SingularValueDecomposition } from 'ml-matrix';
import { z } from 'zod';
import { formatQuantity } from '../../../foundation/quantity.ts';
import type { Member } from './member.ts';
import { isAnalogue, type Profile } from './profile.ts';

const FEWEST_INPUTS = 3;
/** More than half of the inputs must be this many standard deviations out. */
const MAJORITY_SIGMAS = 2.5;
/** The Mahalanobis distance must pass its usual size, the root of the input count, by this much. */
const DISTANCE_MARGIN = 2.8;
/** Correlations are drawn this far towards none, so that no direction is judged by a chance of the history. */
const SHRINKAGE = 0.1;
const LARGEST_SIGMAS = 1e6;

export function cloudSchema(inputCount: number) {
  const axis = z.strictObject({
    input: z.int().nonnegative().lt(inputCount),
    mean: z.number(),
    spread: z.number().positive(),
    /** Its row of the inverse of the correlation matrix. */
    precision: z.array(z.number()),
  });
  return z
    .strictObject({ axes: z.array(axis).min(FEWEST_INPUTS).max(inputCount), memoryRows: z.number().min(1) })
    .refine(({ axes }) => axes.every(({ precision }) => precision.length === axes.length));
}
/** Where the inputs lay together in training. */
export type Cloud = z.infer<ReturnType<typeof cloudSchema>>;

export function learnCloud(profiles: readonly Profile[], correlations: number[][]): Cloud | null {
  const inputs = [...profiles.keys()].filter((input) => isAnalogue(profiles[input]));
  if (inputs.length < FEWEST_INPUTS) return null;
  const shrunk = inputs.map((first) =>
    inputs.map((second) => (first === second ? 1 : (1 - SHRINKAGE) * correlations[first][second])),
  );
  const precision = new SingularValueDecomposition(shrunk).inverse().to2DArray();
  const axes = inputs.map((input, axis) => {
    const { mean, spread } = profiles[input];
    return { input, mean, spread, precision: precision[axis] };
  });
  return { axes, memoryRows: profiles[0].memoryRows };
}

/**
 * Finds a shift of most inputs at once, too small to tell in any one. It takes both a majority, which a few wandering
 * inputs cannot make, and a Mahalanobis distance, which inputs that always move together do not make.
 * `centres` has an entry for each axis, and follows healthy rows.
 */
export function jointShiftCheck(cloud: Cloud, centres: Float64Array, inputCount: number, threshold: number): Member {
  const { axes, memoryRows } = cloud;
  const shares = new Float64Array(inputCount);
  const latest = new Float64Array(inputCount);
  const sigmas = new Float64Array(axes.length);
  const sizes = new Float64Array(axes.length);

  function distance(): number {
    let squared = 0;
    for (let first = 0; first < axes.length; first++) {
      const { precision } = axes[first];
      for (let second = 0; second < axes.length; second++)
        squared += sigmas[first] * precision[second] * sigmas[second];
    }
    return Math.sqrt(Math.max(0, squared));
  }

  return {
    shares,
    diagnose: () => ({ name: 'step', origin: 'process' }),
    score(values, _steps, worst) {
      latest.set(values);
      for (let axis = 0; axis < axes.length; axis++) {
        const { input, spread } = axes[axis];
        const offset = (values[input] - centres[axis]) / spread || 0;
        sigmas[axis] = Math.max(-LARGEST_SIGMAS, Math.min(LARGEST_SIGMAS, offset));
        sizes[axis] = Math.abs(sigmas[axis]);
      }
      const majority = sizes.sort()[(axes.length - 1) >> 1];
      const score = Math.min(majority / MAJORITY_SIGMAS, distance() / (Math.sqrt(axes.length) + DISTANCE_MARGIN));
      shares.fill(NaN);
      for (let axis = 0; axis < axes.length; axis++) {
        const { input, spread } = axes[axis];
        if (Number.isNaN(values[input])) continue;
        shares[input] = score * Math.min(1, Math.abs(sigmas[axis]) / majority || 0);
        const isHealthy = score <= Math.max(1, threshold) && !(worst[input] > 1);
        if (isHealthy) centres[axis] += (sigmas[axis] * spread) / memoryRows;
      }
    },
    describe(input, { name, unit }) {
      const usual = formatQuantity(centres[axes.findIndex((axis) => axis.input === input)], unit);
      return `${name} is ${formatQuantity(latest[input], unit)} against its usual ${usual}, and most inputs have moved with it (joint shift)`;
    },
  };
}
