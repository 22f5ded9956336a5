import type { Conditional } from '../../multivariate/conditional.ts';
import { componentsOf, conditionalOf, subtract } from '../../multivariate/gaussian.ts';
import type { Load } from './loads.ts';

/** Regresses each input on the others that are present, within one load. */
export class LocalRegression {
  /** Of the latest point: each input less its prediction, NaN if missing; and that residual's standard deviation. */
  readonly residuals: Float64Array;
  readonly deviations: Float64Array;
  private readonly mean: number[];
  private readonly conditional: Conditional;
  private readonly centred: Float64Array;
  /** 0 for each input that `deviations` takes as present, NaN for the rest. */
  private readonly pattern: Float64Array;

  constructor({ mean, covariance, rows }: Load) {
    this.mean = mean;
    this.conditional = conditionalOf(componentsOf(Float64Array.from(covariance), rows));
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
    conditional.take(centred);
    for (let input = 0; input < point.length; input++) {
      residuals[input] = conditional.filledPull(input) * deviations[input] ** 2;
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
