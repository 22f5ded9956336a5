import type { Conditional } from '../../multivariate/conditional.ts';
import { addOuter, componentsOf, conditionalOf } from '../../multivariate/gaussian.ts';
import { columnOf, mean, quantile, sortedFinite } from '../../statistics.ts';
import type { LabelledRun } from '../detector.ts';
import { FEATURES, type Sensing } from './parameters.ts';

/** The level is smoothed this many times faster than the slow mean that the trend compares it with. */
const LEVEL_PACE = 3;
const MOST_SETTLING_ROWS = 10;
/** This share of the readings at either end may be wild. */
const WILD_SHARE = 0.001;

export interface FeatureState {
  rows: number;
  /** In spreads from each input's centre. */
  readonly level: Float64Array;
  readonly slow: Float64Array;
  readonly start: Float64Array;
}

function within(value: number, [low, high]: readonly [number, number]): number {
  return Math.max(low, Math.min(high, value));
}

function standardOf(value: number, { centre, spread, readings }: Sensing['inputs'][number]): number {
  return spread === 0 ? 0 : within((value - centre) / spread, readings);
}

/** Makes causal features. Wear outlasts a stop or a gap, so the features go on across both. */
export class FeatureTracker {
  readonly state: FeatureState;
  /** `FEATURES` for each input in turn. */
  readonly features: Float64Array;
  private readonly sensing: Sensing;
  private readonly standard: Float64Array;
  private conditional: Conditional | undefined;

  constructor(sensing: Sensing, state?: FeatureState) {
    const zeros = (): Float64Array => new Float64Array(sensing.inputs.length);
    this.sensing = sensing;
    this.standard = zeros();
    this.state = state ?? { rows: 0, level: zeros(), slow: zeros(), start: zeros() };
    this.features = new Float64Array(FEATURES.length * sensing.inputs.length);
  }

  /** False if the row holds no input that is used, or while the level is still too noisy to judge. */
  take(values: Float64Array): boolean {
    const { inputs, span } = this.sensing;
    if (!inputs.some(({ spread }, input) => spread > 0 && !Number.isNaN(values[input]))) return false;
    const standard = this.complete(values);
    const { level, slow, start } = this.state;
    const rows = ++this.state.rows;
    for (let input = 0; input < inputs.length; input++) {
      level[input] += (standard[input] - level[input]) / Math.min(rows, span / LEVEL_PACE);
      if (rows <= span) start[input] += (standard[input] - start[input]) / rows;
      // A machine first seen when already worn must not pass that off as its healthy start.
      const healthyStart = within(start[input], inputs[input].starts);
      slow[input] = rows <= span ? healthyStart : slow[input] + (standard[input] - slow[input]) / span;
      const at = FEATURES.length * input;
      this.features[at] = level[input];
      this.features[at + 1] = level[input] - healthyStart;
      this.features[at + 2] = level[input] - slow[input];
    }
    return rows >= Math.min(MOST_SETTLING_ROWS, span / LEVEL_PACE);
  }

  /** A missing input is estimated from the rest: its last reading would go on saying that all is well. */
  private complete(values: Float64Array): Float64Array {
    const { standard } = this;
    const { inputs, components } = this.sensing;
    for (let input = 0; input < inputs.length; input++) standard[input] = standardOf(values[input], inputs[input]);
    if (!standard.includes(NaN)) return standard;
    this.conditional ??= conditionalOf(components);
    this.conditional.take(standard);
    return this.conditional.filled;
  }
}

/** The features of the same level, for a monitor that has only just started. */
export function asFirstSeen(features: Float64Array, { inputs }: Sensing): Float64Array {
  const fresh = features.slice();
  inputs.forEach(({ starts }, input) => {
    const at = FEATURES.length * input;
    fresh.fill(features[at] - within(features[at], starts), at + 1, at + FEATURES.length);
  });
  return fresh;
}

function learnInput(runs: readonly LabelledRun[], input: number, span: number): Sensing['inputs'][number] {
  const columns = runs.map(({ rows }) => columnOf(rows, input));
  const sorted = sortedFinite(columns.flatMap((column) => [...column]));
  const usual = [quantile(sorted, WILD_SHARE), quantile(sorted, 1 - WILD_SHARE)] as const;
  if (!(usual[1] > usual[0])) return { centre: sorted[0] ?? 0, spread: 0, readings: [0, 0], starts: [0, 0] };
  const tamed = sorted.map((value) => within(value, usual));
  const centre = mean(tamed);
  const spread = Math.sqrt(mean(tamed.map((value) => (value - centre) ** 2)));
  const standard = (value: number): number => (value - centre) / spread;
  const healthyStarts = columns.map((column, run) => {
    const first = column.subarray(0, span).filter((value, row) => !runs[run].abnormal[row] && !Number.isNaN(value));
    return standard(mean(first.map((value) => within(value, usual))));
  });
  const starts = sortedFinite(healthyStarts);
  return {
    centre,
    spread,
    readings: [standard(usual[0]) - 1, standard(usual[1]) + 1],
    starts: [starts[0] ?? 0, starts.at(-1) ?? 0],
  };
}

export function learnSensing(runs: readonly LabelledRun[], span: number): Sensing {
  const inputs = Array.from(runs[0].rows[0].values, (_, input) => learnInput(runs, input, span));
  const rows = runs.flatMap((run) => run.rows);
  const covariance = new Float64Array(inputs.length ** 2);
  for (const { values } of rows) {
    const point = values.map((value, input) => standardOf(value, inputs[input]) || 0);
    addOuter(covariance, point, 1 / rows.length);
  }
  return { span, inputs, components: componentsOf(covariance, rows.length) };
}
