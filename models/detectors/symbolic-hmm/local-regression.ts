import { type Conditional, rowTimes } from '../../multivariate/conditional.ts';
import { addOuter, componentsOf, conditionalOf, subtract } from '../../multivariate/gaussian.ts';
import type { Load } from './loads.ts';

/** Regresses each input on the others that are present, within one load. */
export class LocalRegression {
  /** Of the latest point: each input less its prediction, NaN if missing; and that residual's standard deviation. */
  readonly residuals: Float64Array;
  readonly deviations: Float64Array;
  /** The latest point's squared Mahalanobis distance from the load. */
  distance = 0;
  private readonly mean: number[];
  private readonly precision: Float64Array;
  private readonly conditional: Conditional;
  private readonly centred: Float64Array;
  /** 0 for each input that `deviations` takes as present, NaN for the rest. */
  private readonly pattern: Float64Array;

  constructor({ mean, covariance, rows }: Load) {
    const components = componentsOf(Float64Array.from(covariance), rows);
    this.mean = mean;
    this.conditional = conditionalOf(components);
    this.precision = new Float64Array(covariance.length);
    for (const [at, axis] of components.axes.entries()) addOuter(this.precision, axis, 1 / components.variances[at]);
    this.residuals = new Float64Array(mean.length);
    this.deviations = new Float64Array(mean.length);
    this.centred = new Float64Array(mean.length);
    this.pattern = new Float64Array(mean.length);
    this.measureDeviations();
  }

  take(point: Float64Array): void {
    const { centred, conditional, deviations, pattern, residuals } = this;
    subtract(point, this.mean, centred);
    let isSamePattern = true;
    for (let input = 0; input < point.length; input++) {
      isSamePattern &&= Number.isNaN(point[input]) === Number.isNaN(pattern[input]);
      pattern[input] = 0 * point[input];
    }
    if (!isSamePattern) this.measureDeviations();
    this.distance = conditional.take(centred);
    for (let input = 0; input < point.length; input++) {
      residuals[input] = rowTimes(this.precision, input, conditional.filled) * deviations[input] ** 2;
    }
  }

  /** A unit step of one input has the squared distance 1 / (its residual variance). */
  private measureDeviations(): void {
    const { pattern, deviations } = this;
    deviations.fill(NaN);
    for (let input = 0; input < pattern.length; input++) {
      if (Number.isNaN(pattern[input])) continue;
      pattern[input] = 1;
      deviations[input] = 1 / Math.sqrt(this.conditional.take(pattern));
      pattern[input] = 0;
    }
  }
}
