/** An input this many standard deviations from what the others suggest is blamed beside the first. */
const ALSO_BLAMED = 5;
const MOST_BLAMED = 8;

/** What a zero-mean normal distribution says of a point, of which some inputs may be missing. Matrices are flat. */
export class Conditional {
  /** The latest point, with each missing input at its expectation given the others. */
  readonly filled: Float64Array;
  /** After `blame`: what the unblamed inputs suggest for each input. */
  readonly expected: Float64Array;
  /** How many inputs the latest point had. */
  present = 0;
  private readonly size: number;
  private readonly covariance: Float64Array;
  private readonly precision: Float64Array;
  /** The precision of the inputs still in play, and that matrix times the point. Both are 0 for the rest. */
  private readonly marginal: Float64Array;
  private readonly pull: Float64Array;
  private readonly pivots: Float64Array;

  constructor(covariance: Float64Array, precision: Float64Array) {
    this.size = Math.sqrt(covariance.length);
    this.covariance = covariance;
    this.precision = precision;
    this.marginal = new Float64Array(precision.length);
    this.filled = new Float64Array(this.size);
    this.expected = new Float64Array(this.size);
    this.pull = new Float64Array(this.size);
    this.pivots = new Float64Array(this.size);
  }

  /** Takes a point, and gives the squared Mahalanobis distance of its present inputs. */
  take(point: Float64Array): number {
    const { size, filled, pull } = this;
    for (let input = 0; input < size; input++) filled[input] = Number.isNaN(point[input]) ? 0 : point[input];
    for (let input = 0; input < size; input++) pull[input] = rowTimes(this.precision, input, filled);
    this.marginal.set(this.precision);
    this.present = size;
    for (let input = 0; input < size; input++) {
      if (!Number.isNaN(point[input])) continue;
      this.leaveOut(input);
      this.present--;
    }
    for (let input = 0; input < size; input++) {
      if (Number.isNaN(point[input])) filled[input] = rowTimes(this.covariance, input, pull);
    }
    return Math.max(0, rowTimes(pull, 0, filled));
  }

  /** One row of the precision times `filled`. Ask before `blame`. */
  filledPull(input: number): number {
    return this.present === this.size ? this.pull[input] : rowTimes(this.precision, input, this.filled);
  }

  /**
   * Reconstruction-based contributions. The input whose removal explains most gets the whole `score`; the rest are
   * judged without it, so that a fault does not smear onto its neighbours. Missing inputs get NaN.
   */
  blame(score: number, shares: Float64Array): void {
    const { size, marginal, pull, expected } = this;
    shares.fill(NaN);
    for (let blamed = 0; ; blamed++) {
      let worst = -1;
      let worstSurprise = -1;
      for (let input = 0; input < size; input++) {
        const weight = marginal[input * size + input];
        if (!(weight > 0)) continue;
        const surprise = Math.abs(pull[input]) / Math.sqrt(weight);
        expected[input] = this.filled[input] - pull[input] / weight;
        shares[input] = score * (surprise / (surprise + score || 1));
        if (surprise <= worstSurprise) continue;
        worst = input;
        worstSurprise = surprise;
      }
      if (worst < 0 || blamed === MOST_BLAMED || (blamed > 0 && worstSurprise < ALSO_BLAMED)) return;
      shares[worst] = blamed === 0 ? score : Math.min(worstSurprise, 0.99 * score);
      this.leaveOut(worst);
    }
  }

  /** Marginalises one input: a Schur complement, which needs no new decomposition. */
  private leaveOut(input: number): void {
    const { size, marginal, pull, pivots } = this;
    for (let other = 0; other < size; other++) pivots[other] = marginal[input * size + other];
    const ownPull = pull[input];
    for (let row = 0; row < size; row++) {
      const factor = pivots[row] / pivots[input];
      if (factor === 0) continue;
      pull[row] -= factor * ownPull;
      for (let column = 0; column < size; column++) marginal[row * size + column] -= factor * pivots[column];
      marginal[row * size + input] = 0;
    }
  }
}

/** One row of a flat matrix, as wide as the vector, times that vector. */
export function rowTimes(matrix: Float64Array, row: number, vector: Float64Array): number {
  const start = row * vector.length;
  let sum = 0;
  for (let column = 0; column < vector.length; column++) sum += matrix[start + column] * vector[column];
  return sum;
}
