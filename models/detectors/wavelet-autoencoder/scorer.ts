import { formatDuration, type Milliseconds } from '../../../foundation/duration.ts';
import { formatQuantity } from '../../../foundation/quantity.ts';
import { softplus } from '../../neural/losses.ts';
import { decodeHalves } from '../../neural/network.ts';
import type { InputLabel } from '../../pipeline/contract.ts';
import type { Detector, DetectorContext, Row } from '../detector.ts';
import type { Parameters } from './parameters.ts';
import { Rebuilder } from './rebuilder.ts';
import { standardised } from './windows.ts';

/** Errors score about 1 at the high end of health. */
export const LEAST_THRESHOLD = 2.5;
/** The head scores `LEAST_THRESHOLD` at these odds. It trained on far more faults than life holds, so even odds are too few. */
const ALARMING_ODDS = 9;
/** One bad input spoils the rebuilding of others, so those under this share of the worst are not blamed. */
const BLAMED_SHARE = 0.5;
/** In an input's scales: what a window with nothing in it would add to every spread. */
const DOUBT_OF_EMPTY_WINDOW = 0.25;
const MOST_SUSPECTS = 12;

export interface ScorerState {
  /** The window, standardised, oldest row first. */
  readonly table: Float32Array;
  /** The latest row as it was read. */
  readonly values: Float64Array;
  /** Intervals since the window was last empty. */
  age: number;
}

/** Scores a row by the worst input's error over the window that it ends, or by the classification head if that is higher. */
export class Scorer implements Detector<ScorerState> {
  readonly shares: Float64Array;
  readonly state: ScorerState;
  private readonly parameters: Parameters;
  private readonly threshold: number;
  private readonly interval: Milliseconds;
  private readonly rebuilder: Rebuilder;
  private isRecognised = false;
  /** Of the latest window's readings. */
  private missingShare = 0;

  constructor(parameters: Parameters, { threshold, interval, state }: DetectorContext<ScorerState>) {
    const { channels, window } = parameters;
    this.parameters = parameters;
    this.threshold = threshold;
    this.interval = interval;
    this.rebuilder = new Rebuilder(parameters, channels, decodeHalves(parameters.weights));
    this.shares = new Float64Array(channels.length).fill(NaN);
    this.state = state ?? {
      table: new Float32Array(window * channels.length).fill(NaN),
      values: this.shares.slice(),
      age: 0,
    };
    // A restored alarm may be described before the next row comes.
    if (state) this.judge();
  }

  score({ values, steps }: Row): number {
    const { channels, window } = this.parameters;
    const { state } = this;
    const moved = Math.min(window, Math.max(1, Math.round(steps)));
    state.table.copyWithin(0, moved * channels.length).fill(NaN, (window - moved) * channels.length);
    const latest = (window - 1) * channels.length;
    for (let input = 0; input < channels.length; input++)
      state.table[latest + input] = standardised(values[input], channels[input]);
    state.values.set(values);
    state.age = moved === window ? 1 : Math.min(window, state.age + moved);
    return this.judge();
  }

  describe(input: number, { name, unit }: InputLabel): string {
    const { channels, window } = this.parameters;
    const { centre, scale } = channels[input];
    const span = formatDuration(window * this.interval);
    const value = this.state.values[input];
    const reading = Number.isNaN(value) ? `${name} has no reading now` : `${name} reads ${formatQuantity(value, unit)}`;
    if (this.isRecognised) return `${reading}, and is the main sign that the last ${span} look like the labelled fault`;
    const errors = this.rebuilder.branches.map((_, level) => this.errorOf(input, level));
    const level = errors.indexOf(Math.max(...errors.filter(Number.isFinite)));
    if (level > 0 && !(errors[0] > this.threshold)) {
      return `${reading}, and over the last ${span} its swings of about ${formatDuration(2 ** level * this.interval)} are unlike healthy ones`;
    }
    const expected = formatQuantity(centre + scale * this.rebuilder.rebuilt(window - 1, input), unit);
    return `${reading} where about ${expected} fits, and its last ${span} are unlike healthy running`;
  }

  private judge(): number {
    const { shares, rebuilder, threshold } = this;
    rebuilder.rebuild(this.state.table, 0);
    this.missingShare =
      this.state.table.reduce((count, value) => count + Number(Number.isNaN(value)), 0) / this.state.table.length;
    // A window that is still filling can show a gross fault, but cannot show that all is well.
    const isYoung = 2 * this.state.age < this.parameters.window;
    let worst = NaN;
    for (let input = 0; input < shares.length; input++) {
      const share = this.shareOf(input);
      shares[input] = isYoung && !(share > threshold) ? NaN : share;
      if (shares[input] > worst || Number.isNaN(worst)) worst = shares[input];
    }
    const likeness =
      this.parameters.classifies && !isYoung
        ? (LEAST_THRESHOLD * softplus(rebuilder.logit)) / Math.log1p(ALARMING_ODDS)
        : 0;
    this.isRecognised = likeness > threshold && !(worst > threshold);
    const score = Math.max(worst, likeness);
    for (let input = 0; input < shares.length; input++) {
      if (shares[input] < BLAMED_SHARE * worst) shares[input] = Math.min(shares[input], threshold);
    }
    if (score > worst) shares[this.isRecognised ? this.witness() : shares.indexOf(worst)] = score;
    return score;
  }

  /** The input without which the window looks least like the labelled fault. */
  private witness(): number {
    const { shares, rebuilder, state } = this;
    const judged = [...shares.keys()].filter((input) => !Number.isNaN(shares[input]));
    const suspects = judged.sort((a, b) => shares[b] - shares[a]).slice(0, MOST_SUSPECTS);
    const logits = suspects.map((input) => rebuilder.logitWithout(state.table, input));
    return suspects[logits.indexOf(Math.min(...logits))];
  }

  /** The root mean square over all branches. NaN for an input with no reading in the window. */
  private shareOf(input: number): number {
    const { counts, branches } = this.rebuilder;
    let sum = 0;
    let total = 0;
    for (let level = 0; level < branches.length; level++) {
      const count = counts[input * branches.length + level];
      if (count > 0) sum += count * this.errorOf(input, level) ** 2;
      total += count;
    }
    return Math.sqrt(sum / total);
  }

  /** In spreads. These were measured on whole windows, so gaps widen them: the input's own most, and others' a little. */
  private errorOf(input: number, level: number): number {
    const { squares, counts, branches } = this.rebuilder;
    const { spreads, window } = this.parameters;
    const raw = input * branches.length;
    const doubt = (1 - counts[raw] / window) ** 2 + DOUBT_OF_EMPTY_WINDOW * this.missingShare;
    return Math.sqrt(squares[raw + level] / counts[raw + level]) / (spreads[raw + level] + doubt);
  }
}
