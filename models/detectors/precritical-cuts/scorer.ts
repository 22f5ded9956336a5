import { formatQuantity } from '../../../foundation/quantity.ts';
import type { InputLabel } from '../../pipeline/contract.ts';
import type { Detector, DetectorContext, Row } from '../detector.ts';
import { type FeatureState, FeatureTracker } from './features.ts';
import { type CutsModel, FEATURES, THRESHOLD } from './parameters.ts';
import { beyondCut, beyondScreen, project } from './screen.ts';

/** The score rises by 1 over this depth, in standard deviations of safe rows. */
const DEPTH_PER_POINT = 4;
/** An input is blamed beside the first if it has moved at least this share as far. */
const ALSO_BLAMED = 0.7;
/** A breach is lasting after this share of the span. */
const LASTING_SHARE = 0.5;

export interface CutsState {
  readonly tracker: FeatureState;
  score: number;
  breachRows: number;
  /** The slow means from when a breach had become lasting. */
  anchor?: Float64Array;
  /** Rows still needed before a score can clear an alarm whose history was lost. */
  doubtfulRows: number;
}

export class CutsScorer implements Detector<CutsState> {
  readonly shares: Float64Array;
  readonly state: CutsState;
  private readonly model: CutsModel;
  private readonly tracker: FeatureTracker;
  private readonly point: Float64Array;
  private readonly anchored: Float64Array;

  constructor(model: CutsModel, { state, suspicious }: DetectorContext<CutsState>) {
    this.model = model;
    this.tracker = new FeatureTracker(model.sensing, state?.tracker);
    this.state = state ?? {
      tracker: this.tracker.state,
      score: 0,
      breachRows: 0,
      doubtfulRows: suspicious ? 2 * model.sensing.span : 0,
    };
    this.shares = new Float64Array(model.sensing.inputs.length).fill(NaN);
    this.point = new Float64Array(model.screen.axes.length);
    this.anchored = this.tracker.features.slice();
  }

  score({ values }: Row): number {
    const { state } = this;
    const { sensing } = this.model;
    this.shares.fill(NaN);
    if (!this.tracker.take(values)) return NaN;
    const score = Math.max(this.scoreOf(this.tracker.features), this.scoreSinceBreach());

    if (state.doubtfulRows > 0) state.doubtfulRows--;
    const hasHoles = sensing.inputs.some(({ spread }, input) => spread > 0 && Number.isNaN(values[input]));
    const isDoubtful = state.doubtfulRows > 0 || (hasHoles && state.score > THRESHOLD);
    if (isDoubtful && score <= THRESHOLD) return NaN;
    state.score = score;
    state.breachRows = score > THRESHOLD ? state.breachRows + 1 : 0;
    if (state.breachRows < LASTING_SHARE * sensing.span) state.anchor = undefined;
    else state.anchor ??= state.tracker.slow.slice();
    this.blame(score, values);
    return score;
  }

  describe(input: number, { name, unit }: InputLabel): string {
    const { centre, spread } = this.model.sensing.inputs[input];
    const [level, change] = this.tracker.features.subarray(FEATURES.length * input);
    const now = formatQuantity(centre + level * spread, unit, 5);
    const moved = `${change < 0 ? 'down' : 'up'} ${formatQuantity(Math.abs(change) * spread, unit, 2)}`;
    return `${name} averages ${now}, ${moved} from a healthy start, as before earlier failures`;
  }

  private scoreOf(features: Float64Array): number {
    const { screen, cuts, margin } = this.model;
    const point = project(screen, features, this.point);
    let depth = beyondScreen(screen, point);
    for (const cut of cuts) depth = Math.min(depth, beyondCut(cut, point) + margin);
    return Math.max(0, THRESHOLD + depth / DEPTH_PER_POINT);
  }

  /** Wear that has stopped growing is not repaired, so a lasting breach keeps the trend that led to it. */
  private scoreSinceBreach(): number {
    const { anchor, tracker } = this.state;
    if (!anchor) return 0;
    this.anchored.set(this.tracker.features);
    for (let input = 0; input < anchor.length; input++) {
      this.anchored[FEATURES.length * input + 2] = tracker.level[input] - anchor[input];
    }
    return this.scoreOf(this.anchored);
  }

  /** By how far each input has moved from a healthy start, in its own spreads. A cut's weights would smear the blame. */
  private blame(score: number, values: Float64Array): void {
    const { shares } = this;
    let furthest = Number.MIN_VALUE;
    for (let input = 0; input < shares.length; input++) {
      if (Number.isNaN(values[input])) continue;
      shares[input] = Math.abs(this.tracker.features[FEATURES.length * input + 1]);
      furthest = Math.max(furthest, shares[input]);
    }
    const floor = Math.min(score, THRESHOLD);
    for (let input = 0; input < shares.length; input++) {
      const part = shares[input] / furthest;
      shares[input] = part >= ALSO_BLAMED ? floor + part * (score - floor) : part * floor;
    }
  }
}
