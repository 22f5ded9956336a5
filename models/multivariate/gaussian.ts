import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { quantile, sortedFinite } from '../statistics.ts';
import { Conditional } from './conditional.ts';
import type { Scale } from './scaling.ts';

const ROUNDS = 3;
const ROUNDS_WITH_HOLES = 8;
/** A row this many standard deviations further out than the median row is left out, as long as such rows are few. */
const FAULT_MARGIN = 3;
const KEPT_SHARE = 0.9;
const LEAST_VARIANCE = 1e-6;

/** Principal components, the largest first. */
export interface Components {
  readonly variances: number[];
  /** A unit vector for each. */
  readonly axes: number[][];
}

export interface Gaussian {
  readonly mean: Float64Array;
  readonly covariance: Float64Array;
  /** The rows that it was fitted to, with their holes filled. */
  readonly points: Float64Array[];
}

/** Few rows for many inputs make the small variances too small, so these have a floor. */
export function componentsOf(covariance: Float64Array, rowCount: number): Components {
  const size = Math.sqrt(covariance.length);
  const matrix = Matrix.from1DArray(size, size, covariance);
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(matrix, { assumeSymmetric: true });
  const order = [...realEigenvalues.keys()].sort((a, b) => realEigenvalues[b] - realEigenvalues[a]);
  const floor = Math.max(LEAST_VARIANCE, 0.1 * Math.min(1, size / rowCount) ** 2);
  return {
    variances: order.map((at) => Math.max(floor, realEigenvalues[at])),
    axes: order.map((at) => eigenvectorMatrix.getColumn(at)),
  };
}

/** Adds `weight` times the vector's outer product with itself. */
export function addOuter(matrix: Float64Array, vector: ArrayLike<number>, weight: number): void {
  const size = vector.length;
  for (let row = 0; row < size; row++) {
    const factor = weight * vector[row];
    for (let column = 0; column < size; column++) matrix[row * size + column] += factor * vector[column];
  }
}

export function conditionalOf({ variances, axes }: Components): Conditional {
  const covariance = new Float64Array(axes.length ** 2);
  const precision = new Float64Array(axes.length ** 2);
  axes.forEach((axis, at) => {
    addOuter(covariance, axis, variances[at]);
    addOuter(precision, axis, 1 / variances[at]);
  });
  return new Conditional(covariance, precision);
}

export function meanOf(points: readonly Float64Array[]): Float64Array {
  const mean = new Float64Array(points[0].length);
  for (const point of points) for (let at = 0; at < mean.length; at++) mean[at] += point[at] / points.length;
  return mean;
}

export function subtract(point: Float64Array, mean: ArrayLike<number>, out: Float64Array): Float64Array {
  for (let at = 0; at < point.length; at++) out[at] = point[at] - mean[at];
  return out;
}

function momentsOf(points: Float64Array[], scales: readonly Scale[]): Gaussian {
  const size = scales.length;
  const mean = meanOf(points);
  const covariance = new Float64Array(size * size);
  const centred = new Float64Array(size);
  for (const point of points) addOuter(covariance, subtract(point, mean, centred), 1 / Math.max(1, points.length - 1));
  // Half a step of the sensor is never a surprise, even in an input that was constant.
  scales.forEach(({ resolution, spread }, at) => {
    covariance[at * size + at] += spread > 0 ? (0.5 * (resolution / spread)) ** 2 : 1;
  });
  return { mean, covariance, points };
}

/** The point itself if it has none. */
function withoutHoles(point: Float64Array, fill: (input: number) => number): Float64Array {
  return point.includes(NaN) ? point.map((value, at) => (Number.isNaN(value) ? fill(at) : value)) : point;
}

/** Fits standardised points in rounds: each fills the holes from the last fit, and leaves out the rows far from it. */
export function fitGaussian(points: readonly Float64Array[], scales: readonly Scale[]): Gaussian {
  const hasHoles = points.some((point) => point.includes(NaN));
  const centred = new Float64Array(scales.length);
  const atCentre = points.map((point) => withoutHoles(point, () => 0));
  let fit = momentsOf(atCentre, scales);
  for (let round = 0; round < (hasHoles ? ROUNDS_WITH_HOLES : ROUNDS); round++) {
    const { mean, covariance } = fit;
    const conditional = conditionalOf(componentsOf(covariance, points.length));
    const distances = new Float64Array(points.length);
    const filled = points.map((point, row) => {
      distances[row] = Math.sqrt(conditional.take(subtract(point, mean, centred)));
      return withoutHoles(point, (at) => conditional.filled[at] + mean[at]);
    });
    const sorted = sortedFinite(distances);
    const typical = quantile(sorted, 0.5);
    const limit = Math.max(typical + FAULT_MARGIN, quantile(sorted, KEPT_SHARE));
    const kept = filled.filter((_, row) => distances[row] <= limit);
    if (!hasHoles && kept.length === fit.points.length) break;
    fit = momentsOf(kept, scales);
  }
  return fit;
}
