import { formatQuantity } from '../../../foundation/quantity.ts';
import { decodeWeights } from '../../neural/network.ts';
import type { InputLabel } from '../../pipeline/contract.ts';
import type { Detector, DetectorContext, Row } from '../detector.ts';
import type { Parameters } from './parameters.ts';
import { type Predictor, predictorOf } from './predictor.ts';

const LARGEST_SCORE = 1e6;
const MOST_SUSPECTS = 8;
/** Two suspects cannot be told apart if hiding either leaves sums of squared residuals this close. */
const TIE = 4;

/** The latest row, for `describe`. No score depends on an earlier one. */
export interface ResidualState {
  readonly values: Float64Array;
  readonly expected: Float64Array;
}

/** Scores a row by its largest residual, in spreads. */
export class Residuals implements Detector<ResidualState> {
  readonly shares: Float64Array;
  readonly state: ResidualState;
  private readonly parameters: Parameters;
  private readonly threshold: number;
  private readonly predict: Predictor;
  /** How many of the latest row's inputs are missing, of those that the network knows. */
  private missing = 0;

  constructor(parameters: Parameters, { threshold, state }: DetectorContext<ResidualState>) {
    const blank = (): Float64Array => new Float64Array(parameters.channels.length).fill(NaN);
    this.parameters = parameters;
    this.threshold = threshold;
    this.predict = predictorOf(parameters, parameters.channels, decodeWeights(parameters.weights));
    this.shares = blank();
    this.state = state ?? { values: blank(), expected: blank() };
  }

  score({ values }: Row): number {
    this.state.values.set(values);
    this.state.expected.set(this.predict(values));
    const { channels, target } = this.parameters;
    this.missing = 0;
    for (let input = 0; input < channels.length; input++) {
      if (Number.isNaN(values[input]) && channels[input].scale > 0) this.missing++;
    }
    return target === undefined ? this.scoreAll() : this.scoreTarget(target);
  }

  describe(input: number, { name, unit }: InputLabel): string {
    const { channels, target } = this.parameters;
    const reading = `${name} reads ${formatQuantity(this.state.values[input], unit)}`;
    if (target !== undefined && input !== target) return `${reading}, outside the range that the model has learnt`;
    const expected = formatQuantity(this.state.expected[input], unit);
    return `${reading}, where ${channels.length === 1 ? `about ${expected} is usual` : `the other points suggest ${expected}`}`;
  }

  private scoreTarget(target: number): number {
    const { channels } = this.parameters;
    const { values, expected } = this.state;
    let variance = channels[target].spread ** 2;
    for (let input = 0; input < channels.length; input++) {
      if (Number.isNaN(values[input])) variance += channels[input].worth ** 2;
    }
    // Drivers may stand in for each other, so the loss of several can cost everything.
    if (this.missing > 1) variance = Math.max(variance, channels[target].scale ** 2);
    const score = Math.min(LARGEST_SCORE, Math.abs(values[target] - expected[target]) / Math.sqrt(variance));
    for (let input = 0; input < channels.length; input++) {
      const isBlamed = input === target || (channels[input].worth > 0 && this.isOutOfRange(input));
      this.shares[input] = Number.isNaN(values[input] + score) ? NaN : isBlamed ? score : 0;
    }
    return score;
  }

  private scoreAll(): number {
    let score = NaN;
    for (let input = 0; input < this.shares.length; input++) {
      const share = this.residual(input, this.state.expected);
      this.shares[input] = share;
      if (share > score || Number.isNaN(score)) score = share;
    }
    if (score > this.threshold) this.isolate(score);
    return score;
  }

  /** One bad input spoils the rebuilding of all. The culprit is the one without which the rest agree best. */
  private isolate(score: number): void {
    const { shares, state } = this;
    const present = [...shares.keys()].filter((input) => !Number.isNaN(shares[input]));
    const trials = present
      .toSorted((a, b) => Number(this.isOutOfRange(b)) - Number(this.isOutOfRange(a)) || shares[b] - shares[a])
      .slice(0, MOST_SUSPECTS)
      .map((suspect) => {
        const expected = this.predict(state.values, suspect).slice();
        const rest = present.reduce(
          (sum, input) => sum + (input === suspect ? 0 : this.residual(input, expected) ** 2),
          0,
        );
        return { suspect, expected, rest };
      })
      .filter(({ suspect, expected }) => this.residual(suspect, expected) > this.threshold)
      .sort((a, b) => a.rest - b.rest);
    if (trials.length === 0) return;
    const [best] = trials;
    state.expected.set(best.expected);
    for (const input of present) shares[input] = Math.min(score, this.residual(input, best.expected));
    for (const { suspect, expected, rest } of trials) {
      if (rest > best.rest + TIE) break;
      shares[suspect] = score;
      state.expected[suspect] = expected[suspect];
    }
  }

  private residual(input: number, expected: Float64Array): number {
    const distance = Math.abs(this.state.values[input] - expected[input]);
    const { spread, scale } = this.parameters.channels[input];
    // The network learnt to do without one input. The loss of more pulls its outputs towards the centre.
    const doubt = this.missing > 1 ? (scale * this.missing) / expected.length : 0;
    return Math.min(LARGEST_SCORE, distance / (spread + doubt));
  }

  private isOutOfRange(input: number): boolean {
    const { low, high } = this.parameters.channels[input];
    return this.state.values[input] < low || this.state.values[input] > high;
  }
}
