import { formatQuantity } from '../../foundation/quantity.ts';
import type { Detector, LearningKind } from '../detectors/detector.ts';
import type { Model } from '../model.ts';
import type { Explanation, InputLabel } from './contract.ts';
import type { Judge } from './judge.ts';
import { Resampler, type ResamplerState } from './resampler.ts';

/** An alarm clears after this many rows in a row score below this share of the threshold, or the threshold itself. */
const CALM_ROWS = 4;
const CALM_SHARE = 0.7;
const MARGINAL_ROWS = 20;
const MOST_DESCRIBED = 3;

interface Episode {
  inAlarm: boolean;
  /** The inputs blamed so far, or in the episode that ended last. */
  suspects: number[];
  calmRows: number;
  normalRows: number;
  /** The latest row's. */
  readonly values: Float64Array;
}

export interface DetectorJudgeState {
  readonly resampler: ResamplerState;
  readonly detector: unknown;
  readonly episode: Episode;
}

/** Resamples readings, has a detector score the rows, and holds the scores against the threshold. */
export class DetectorJudge implements Judge {
  readonly state: DetectorJudgeState;
  private readonly resampler: Resampler;
  private readonly detector: Detector;
  private readonly threshold: number;

  constructor(model: Model, kind: LearningKind, suspicious: boolean, state?: DetectorJudgeState) {
    const { interval, threshold, inputs } = model;
    this.threshold = threshold;
    this.resampler = new Resampler(inputs.length, interval, state?.resampler);
    this.detector = kind.detector(model.parameters, { interval, threshold, suspicious, state: state?.detector });
    const values = new Float64Array(inputs.length).fill(NaN);
    const episode = state?.episode ?? { inAlarm: false, suspects: [], calmRows: 0, normalRows: 0, values };
    this.state = { resampler: this.resampler.state, detector: this.detector.state, episode };
  }

  get inAlarm(): boolean {
    return this.state.episode.inAlarm;
  }

  get shares(): Float64Array {
    return this.detector.shares;
  }

  take(time: number, values: ArrayLike<number>): number {
    const row = this.resampler.take(time, values);
    if (!row) return NaN;
    this.state.episode.values.set(row.values);
    const score = this.detector.score(row);
    if (score > this.threshold) this.raise();
    else if (this.inAlarm) this.calm(score);
    return score;
  }

  interrupt(): void {
    this.resampler.interrupt();
  }

  force(inAlarm: boolean): void {
    const { episode } = this.state;
    Object.assign(episode, { inAlarm, suspects: [...episode.values.keys()], calmRows: 0, normalRows: 0 });
  }

  explain(inputs: readonly InputLabel[]): Explanation {
    const { inAlarm, suspects, values } = this.state.episode;
    const sentences = suspects.slice(0, MOST_DESCRIBED).map((input) => {
      const label = inputs[input];
      if (inAlarm) return this.detector.describe(input, label);
      return `${label.name} behaves normally again, at ${formatQuantity(values[input], label.unit)}`;
    });
    if (suspects.length > MOST_DESCRIBED) sentences.push(`and ${suspects.length - MOST_DESCRIBED} more`);
    return { message: sentences.join('; '), blame: [...suspects] };
  }

  private raise(): void {
    const { episode } = this.state;
    const { shares } = this.detector;
    const ranked = [...shares.keys()].filter((input) => shares[input] >= 0).sort((a, b) => shares[b] - shares[a]);
    const blamed = ranked.filter((input, rank) => rank === 0 || shares[input] > this.threshold);
    episode.suspects = episode.inAlarm ? [...new Set([...episode.suspects, ...blamed])] : blamed;
    episode.inAlarm = true;
    episode.calmRows = 0;
    episode.normalRows = 0;
  }

  /** A row counts towards clearing only if every suspect was seen and judged in it. */
  private calm(score: number): void {
    const { episode } = this.state;
    const isUnjudged = (input: number): boolean => Number.isNaN(this.detector.shares[input] + episode.values[input]);
    if (Number.isNaN(score) || episode.suspects.some(isUnjudged)) return;
    episode.normalRows++;
    episode.calmRows = score < CALM_SHARE * this.threshold ? episode.calmRows + 1 : 0;
    if (episode.calmRows >= CALM_ROWS || episode.normalRows >= MARGINAL_ROWS) episode.inAlarm = false;
  }
}
