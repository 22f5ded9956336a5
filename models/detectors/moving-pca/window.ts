import { rowTimes } from '../../multivariate/conditional.ts';
import { addOuter } from '../../multivariate/gaussian.ts';

const MOST_ITERATIONS = 8;
const SETTLED = 1e-6;

export interface WindowState {
  /** A ring of points. */
  readonly points: Float32Array;
  readonly sums: Float64Array;
  readonly products: Float64Array;
  /** The leading eigenvector of the window's covariance, and its eigenvalue; NaN until the window is full. */
  readonly leading: Float64Array;
  variance: number;
  pushed: number;
}

/** Follows the leading eigenvector of a sliding window: one row in, one row out, and power iteration from the last. */
export class SlidingWindow {
  readonly state: WindowState;
  private readonly length: number;
  private readonly reference: Float64Array;
  private readonly work: Float64Array;

  constructor(length: number, reference: readonly number[], state?: WindowState) {
    const size = reference.length;
    this.length = length;
    this.reference = Float64Array.from(reference);
    this.work = new Float64Array(size);
    this.state = state ?? {
      points: new Float32Array(length * size),
      sums: new Float64Array(size),
      products: new Float64Array(size * size),
      leading: Float64Array.from(reference),
      variance: NaN,
      pushed: 0,
    };
  }

  push(point: Float64Array): void {
    const { state } = this;
    const start = (state.pushed++ % this.length) * point.length;
    this.count(start, -1);
    state.points.set(point, start);
    this.count(start, 1);
    if (state.pushed < this.length) return;
    for (let round = 0; round < MOST_ITERATIONS; round++) if (this.iterate() < SETTLED) break;
  }

  private count(start: number, weight: number): void {
    const { work, state } = this;
    for (let input = 0; input < work.length; input++) {
      work[input] = state.points[start + input];
      state.sums[input] += weight * work[input];
    }
    addOuter(state.products, work, weight);
  }

  /** Gives the largest change of a component. */
  private iterate(): number {
    const { work, state, length } = this;
    const { sums, products, leading } = state;
    const meanAlong = rowTimes(sums, 0, leading) / length;
    for (let input = 0; input < work.length; input++) {
      work[input] = (rowTimes(products, input, leading) - sums[input] * meanAlong) / (length - 1);
    }
    state.variance = Math.sqrt(rowTimes(work, 0, work));
    if (state.variance < SETTLED) {
      leading.set(this.reference);
      return 0;
    }
    const sign = rowTimes(this.reference, 0, work) < 0 ? -1 : 1;
    let change = 0;
    for (let input = 0; input < work.length; input++) {
      const component = (sign * work[input]) / state.variance;
      change = Math.max(change, Math.abs(component - leading[input]));
      leading[input] = component;
    }
    return change;
  }
}
