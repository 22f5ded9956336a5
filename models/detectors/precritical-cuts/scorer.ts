import { formatQuantity } from '../../../foundation/quantity.ts';
import type { InputLabel } from '../../pipeline/contract.ts';
import type { Detector, DetectorContext, Row } from '../detector.ts';
import { type FeatureState, FeatureTracker } from './features.ts';
import { type CutsModel, FEATURES, THRESHOLD } from './parameters.ts';
import { beyondCut, beyondScreen, featureWeights, project } from './screen.ts';

/** The score rises by 1 over this depth, in standard deviations of safe rows. */
const DEPTH_PER_POINT = 4;
/** An input is blamed beside the first if it pushes at least this share as hard. */
const ALSO_BLAMED = 0.5;

export interface CutsState {
  readonly tracker: FeatureState;
  score: number;
  /** Rows still needed before a score can clear an alarm whose history was lost. */
  doubtfulRows: number;
}

export class CutsScorer implements Detector<CutsState> {
  readonly shares: Float64Array;
  readonly state: CutsState;
  private readonly model: CutsModel;
  private readonly tracker: FeatureTracker;
  private readonly point: Float64Array;
  private readonly weights: readonly number[];

  constructor(model: CutsModel, { state, suspicious }: DetectorContext<CutsState>) {
    this.model = model;
    this.tracker = new FeatureTracker(model.sensing, state?.tracker);
    this.state = state ?? {
      tracker: this.tracker.state,
      score: 0,
      doubtfulRows: suspicious ? 2 * model.sensing.span : 0,
    };
    this.shares = new Float64Array(model.sensing.inputs.length).fill(NaN);
    this.point = new Float64Array(model.screen.axes.length);
    this.weights = featureWeights(model.screen, model.cuts[0]);
  }

  score({ values }: Row): number {
    const { state } = this;
    const { screen, cuts, margin, sensing } = this.model;
    this.shares.fill(NaN);
    if (!this.tracker.take(values)) return NaN;
    const point = project(screen, this.tracker.features, this.point);
    let depth = beyondScreen(screen, point);
    for (const cut of cuts) depth = Math.min(depth, beyondCut(cut, point));
    const score = Math.max(0, THRESHOLD + (depth + margin) / DEPTH_PER_POINT);

    if (state.doubtfulRows > 0) state.doubtfulRows--;
    const hasHoles = sensing.inputs.some(({ spread }, input) => spread > 0 && Number.isNaN(values[input]));
    const isDoubtful = state.doubtfulRows > 0 || (hasHoles && state.score > THRESHOLD);
    if (isDoubtful && score <= THRESHOLD) return NaN;
    state.score = score;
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

  /** By how far each input pushes the row across the first cut. */
  private blame(score: number, values: Float64Array): void {
    const { shares, weights } = this;
    const { screen, sensing } = this.model;
    let hardest = 0;
    for (let input = 0; input < shares.length; input++) {
      if (Number.isNaN(values[input])) continue;
      let push = 0;
      for (let at = FEATURES.length * input; at < FEATURES.length * (input + 1); at++) {
        push += weights[at] * (this.tracker.features[at] - screen.centre[at]);
      }
      shares[input] = sensing.inputs[input].spread > 0 ? Math.max(Number.MIN_VALUE, push) : 0;
      hardest = Math.max(hardest, shares[input]);
    }
    const floor = Math.min(score, THRESHOLD);
    for (let input = 0; input < shares.length; input++) {
      const part = shares[input] / hardest;
      shares[input] = part >= ALSO_BLAMED ? floor + part * (score - floor) : part * floor;
    }
  }
}
