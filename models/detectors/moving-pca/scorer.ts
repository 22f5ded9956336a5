import { formatDuration } from '../../../foundation/duration.ts';
import { formatQuantity } from '../../../foundation/quantity.ts';
import { subtract } from '../../multivariate/gaussian.ts';
import { restore, type Scale, standardise } from '../../multivariate/scaling.ts';
import type { InputLabel } from '../../pipeline/contract.ts';
import type { Detector, DetectorContext, Row } from '../detector.ts';
import { type Drift, followed } from './drift.ts';
import { Frozen, type FrozenModel } from './frozen.ts';
import { SlidingWindow, type WindowState } from './window.ts';

/** A row that frozen PCA scores above this, and above the threshold, stays out of the window. */
export const GROSS_SCORE = 8;
/** Overlapping windows make sigma too small: it is doubled for a reference of this many windows, less for more. */
const DOUBLING_WINDOWS = 8;

export interface PcaModel {
  readonly scales: Scale[];
  readonly mean: number[];
  readonly frozen: FrozenModel;
  readonly drift?: Drift;
  readonly rule: 'calibrated' | 'three-sigma';
}

export interface PcaState {
  readonly window?: WindowState;
  rowsSincePush: number;
}

export class PcaScorer implements Detector<PcaState> {
  readonly shares: Float64Array;
  readonly state: PcaState;
  private readonly model: PcaModel;
  private readonly context: DetectorContext<PcaState>;
  private readonly frozen: Frozen;
  private readonly window: SlidingWindow | undefined;
  private readonly values: Float64Array;
  private readonly point: Float64Array;
  private readonly direction: Float64Array;
  /** The input that the window blames in the latest row, if the window scored higher than frozen PCA; else -1. */
  private drifted = -1;

  constructor(model: PcaModel, context: DetectorContext<PcaState>) {
    const { drift, scales } = model;
    this.model = model;
    this.context = context;
    this.frozen = new Frozen(model.frozen);
    this.window = drift && new SlidingWindow(drift.length, drift.subspace[0], context.state?.window);
    this.state = { window: this.window?.state, rowsSincePush: context.state?.rowsSincePush ?? 0 };
    this.shares = new Float64Array(scales.length).fill(NaN);
    this.values = new Float64Array(scales.length);
    this.point = new Float64Array(scales.length);
    this.direction = new Float64Array(scales.length);
  }

  score(row: Row): number {
    const { model, point, window, state } = this;
    const { threshold } = this.context;
    this.values.set(row.values);
    this.drifted = -1;
    const score = this.frozen.score(subtract(standardise(row.values, model.scales, point), model.mean, point));
    this.frozen.conditional.blame(score, this.shares);
    if (!window || !model.drift || Number.isNaN(score)) return score;
    state.rowsSincePush += Math.min(row.steps, model.drift.stride);
    const isFit = score <= (Number.isFinite(threshold) ? Math.max(threshold, GROSS_SCORE) : GROSS_SCORE);
    if (isFit && state.rowsSincePush >= model.drift.stride) {
      state.rowsSincePush = 0;
      window.push(this.frozen.conditional.filled);
    }
    return this.judgeWindow(model.drift, window.state, score);
  }

  describe(input: number, { name, unit }: InputLabel): string {
    const { drift, scales, mean } = this.model;
    const reading = `${name} is ${formatQuantity(this.values[input], unit)}`;
    if (drift && input === this.drifted) {
      const span = formatDuration(drift.length * drift.stride * this.context.interval);
      return `${reading}, and over the last ${span} has not moved with the other inputs as it used to`;
    }
    const { expected, present } = this.frozen.conditional;
    const usual = formatQuantity(restore(expected[input] + mean[input], scales[input]), unit);
    return `${reading}, where ${present > 1 ? 'the other inputs suggest' : 'it is usually about'} ${usual}`;
  }

  /** The score of one sigma. Under the published rule, three of them reach whatever threshold frozen PCA was given. */
  private weight({ windows }: Drift): number {
    if (this.model.rule === 'calibrated') return 1 / (1 + DOUBLING_WINDOWS / windows);
    return Number.isFinite(this.context.threshold) ? this.context.threshold / 3 : 0;
  }

  private judgeWindow(drift: Drift, { leading, variance }: WindowState, frozenScore: number): number {
    const { shares, direction } = this;
    if (Number.isNaN(variance) && this.context.suspicious && frozenScore <= this.context.threshold) {
      shares.fill(NaN);
      return NaN;
    }
    if (!(variance > drift.leastVariance)) return frozenScore;
    followed(leading, drift.subspace, direction);
    let mostSigmas = 0;
    let moved = -1;
    let furthest = 0;
    for (let input = 0; input < shares.length; input++) {
      if (Number.isNaN(shares[input])) continue;
      const shift = Math.abs(direction[input] - drift.means[input]);
      mostSigmas = Math.max(mostSigmas, shift / drift.sigmas[input]);
      // A unit vector's other components all give way a little to the one that moves.
      if (shift <= furthest) continue;
      furthest = shift;
      moved = input;
    }
    const score = mostSigmas * this.weight(drift);
    if (score <= frozenScore) return frozenScore;
    shares[moved] = score;
    this.drifted = moved;
    return score;
  }
}
