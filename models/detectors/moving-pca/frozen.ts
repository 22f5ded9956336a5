import { type Conditional, rowTimes } from '../../multivariate/conditional.ts';
import {
  addOuter,
  type Components,
  componentsOf,
  conditionalOf,
  type Gaussian,
  meanOf,
  subtract,
} from '../../multivariate/gaussian.ts';
import { WANDER_BLOCKS } from '../../multivariate/scaling.ts';

/** The directions in which the level wandered during training get this much of that variance again. */
const WANDER_WEIGHT = 8;

export interface FrozenModel extends Components {
  /** How many components T2 covers; Q is what they leave over. */
  readonly kept: number;
}

export function fitFrozen({ mean, covariance, points }: Gaussian, explained: number): FrozenModel {
  const widened = covariance.slice();
  const length = Math.ceil(points.length / WANDER_BLOCKS);
  for (let start = 0; start < points.length; start += length) {
    const level = meanOf(points.slice(start, start + length));
    addOuter(widened, subtract(level, mean, level), WANDER_WEIGHT / WANDER_BLOCKS);
  }
  const components = componentsOf(widened, points.length);
  const { variances } = components;
  let wanted = explained * variances.reduce((sum, variance) => sum + variance);
  let kept = 0;
  while (kept < variances.length && wanted > 0) wanted -= variances[kept++];
  return { ...components, kept };
}

/** Roughly the standard deviations of a single input that are as rare as this chi-squared value. */
function sigmasOf(chiSquared: number, freedom: number): number {
  return Math.max(0, Math.sqrt(chiSquared) - Math.sqrt(freedom) + 1);
}

/** Hotelling's T2 within the leading components, and the squared residual Q outside them. */
export class Frozen {
  readonly conditional: Conditional;
  t2 = NaN;
  q = NaN;
  private readonly model: FrozenModel;
  private readonly axes: Float64Array;
  /** Box's approximation: Q is `unit` times a chi-squared variable of `freedom` degrees. */
  private readonly unit: number;
  private readonly freedom: number;

  constructor(model: FrozenModel) {
    this.model = model;
    this.conditional = conditionalOf(model);
    this.axes = Float64Array.from(model.axes.flat());
    const rest = model.variances.slice(model.kept);
    const total = rest.reduce((sum, variance) => sum + variance, 0);
    this.unit = rest.reduce((sum, variance) => sum + variance ** 2, 0) / total;
    this.freedom = total / this.unit;
  }

  /** The worse of the two for a centred point; NaN if it has no input. */
  score(point: Float64Array): number {
    const { variances, kept } = this.model;
    this.conditional.take(point);
    if (this.conditional.present === 0) return NaN;
    this.t2 = 0;
    this.q = 0;
    for (let component = 0; component < variances.length; component++) {
      const along = rowTimes(this.axes, component, this.conditional.filled);
      if (component < kept) this.t2 += along ** 2 / variances[component];
      else this.q += along ** 2;
    }
    const outside = kept < variances.length ? sigmasOf(this.q / this.unit, this.freedom) : 0;
    return Math.max(sigmasOf(this.t2, kept), outside);
  }
}
