import { formatQuantity } from '../../foundation/quantity.ts';
import type { ClearingDetector, Diagnosis, LearningKind } from '../detectors/detector.ts';
import type { Model } from '../model.ts';
import type { Explanation, InputLabel } from './contract.ts';
import { disprovesFreeze, leadOf, supersedes, UNNAMED, verdictOf } from './fault-name.ts';
import type { Judge } from './judge.ts';
import { Resampler, type ResamplerState } from './resampler.ts';
import { Vote, type VoteState } from './vote.ts';

/** An alarm clears after this many rows in a row score below this share of the threshold, or the threshold itself. */
const CALM_ROWS = 4;
const CALM_SHARE = 0.7;
const MARGINAL_ROWS = 20;
const MOST_DESCRIBED = 3;

interface Episode {
  inAlarm: boolean;
  /** The inputs blamed so far, or in the episode that ended last. */
  suspects: number[];
  /** Of the first suspect. Unknown for an alarm from before a restart. */
  diagnosis?: Diagnosis;
  faultyRows: number;
  rowsSinceRaise: number;
  /** The sum of `leadOf` over its faulty rows. */
  movingLead?: number;
  calmRows: number;
  normalRows: number;
  /** The latest row's. */
  readonly values: Float64Array;
}

export interface DetectorJudgeState {
  readonly resampler: ResamplerState;
  readonly detector: unknown;
  readonly vote?: VoteState;
  readonly episode: Episode;
}

/** Resamples readings, has a detector score the rows, and holds the scores against the threshold. */
export class DetectorJudge implements Judge {
  readonly state: DetectorJudgeState;
  private readonly resampler: Resampler;
  private readonly detector: ClearingDetector;
  private readonly vote: Vote | undefined;
  private readonly threshold: number;
  private readonly clearsAfter: number | undefined;

  constructor(model: Model, kind: LearningKind, suspicious: boolean, state?: DetectorJudgeState) {
    const { interval, threshold, inputs } = model;
    this.threshold = threshold;
    this.clearsAfter = kind.clearsAfter;
    this.resampler = new Resampler(inputs.length, interval, state?.resampler);
    this.detector = kind.detector(model.parameters, { interval, threshold, suspicious, state: state?.detector });
    this.vote = model.vote && new Vote(model.vote, interval, state?.vote);
    const values = new Float64Array(inputs.length).fill(NaN);
    const counts = { faultyRows: 0, rowsSinceRaise: 0, calmRows: 0, normalRows: 0 };
    const episode = state?.episode ?? { inAlarm: false, suspects: [], ...counts, values };
    this.state = { resampler: this.resampler.state, detector: this.detector.state, vote: this.vote?.state, episode };
  }

  get inAlarm(): boolean {
    return this.state.episode.inAlarm;
  }

  get faultyRows(): number {
    return this.state.episode.faultyRows;
  }

  get shares(): Float64Array {
    return this.detector.shares;
  }

  take(time: number, values: ArrayLike<number>): number {
    const row = this.resampler.take(time, values);
    if (!row) return NaN;
    this.state.episode.values.set(row.values);
    const own = this.detector.score(row);
    if (this.inAlarm) this.rename();
    const isAbnormal = own > this.threshold;
    const isBlind = this.inAlarm && !isAbnormal && this.hasUnjudgedSuspect();
    const score = this.vote ? this.vote.take(isBlind ? NaN : own) : own;
    // Only a row that is itself abnormal says which inputs are at fault.
    if (isAbnormal && (this.inAlarm || score > this.threshold)) this.raise();
    else if (this.inAlarm && !isBlind) this.calm(score);
    return score;
  }

  interrupt(): void {
    this.resampler.interrupt();
  }

  force(inAlarm: boolean): void {
    const { episode } = this.state;
    Object.assign(episode, { inAlarm, suspects: [...episode.values.keys()], calmRows: 0, normalRows: 0 });
    episode.diagnosis = undefined;
    episode.faultyRows = 0;
  }

  explain(inputs: readonly InputLabel[]): Explanation {
    const { inAlarm, suspects, values, diagnosis } = this.state.episode;
    const sentences = suspects.slice(0, MOST_DESCRIBED).map((input) => {
      const label = inputs[input];
      const named = input === suspects[0] ? diagnosis : undefined;
      if (inAlarm) {
        const own = named ?? this.detector.diagnose?.(input);
        return this.detector.describe(input, label) + (own ? `: ${verdictOf(own, own.mayBeSpike)}` : '');
      }
      const clearing = this.detector.describeClearing?.(input, label);
      if (clearing) return clearing;
      const past = named ? `, after a ${verdictOf(named)}` : '';
      return `${label.name} behaves normally again, at ${formatQuantity(values[input], label.unit)}${past}`;
    });
    if (suspects.length > MOST_DESCRIBED) sentences.push(`and ${suspects.length - MOST_DESCRIBED} more`);
    if (inAlarm && this.vote) sentences.push(this.vote.describe(this.threshold));
    const { name, origin } = diagnosis ?? UNNAMED;
    return { message: sentences.join('; '), blame: [...suspects], fault: { name, origin } };
  }

  /** Later rows may show better what the fault of a standing alarm is. */
  private rename(): void {
    const { episode } = this.state;
    const [input] = episode.suspects;
    episode.rowsSinceRaise++;
    const latest = this.detector.diagnose?.(input);
    if (!latest) return;
    const isFailing = this.detector.shares[input] > this.threshold;
    if (supersedes(latest, episode.diagnosis, episode.rowsSinceRaise, isFailing)) episode.diagnosis = latest;
    if (!isFailing) return;
    episode.movingLead = (episode.movingLead ?? 0) + leadOf(latest);
    if (disprovesFreeze(latest, episode.diagnosis, episode.movingLead)) episode.diagnosis = latest;
  }

  private raise(): void {
    const { episode } = this.state;
    const { shares } = this.detector;
    const ranked = [...shares.keys()].filter((input) => shares[input] >= 0).sort((a, b) => shares[b] - shares[a]);
    const blamed = ranked.filter((input, rank) => rank === 0 || shares[input] > this.threshold);
    episode.suspects = episode.inAlarm ? [...new Set([...episode.suspects, ...blamed])] : blamed;
    if (!episode.inAlarm) {
      episode.diagnosis = this.detector.diagnose?.(blamed[0]);
      episode.faultyRows = Math.max(episode.diagnosis?.rows ?? 0, this.vote?.delayRows(this.threshold) ?? 0);
      episode.rowsSinceRaise = 0;
      episode.movingLead = 0;
    }
    episode.inAlarm = true;
    episode.calmRows = 0;
    episode.normalRows = 0;
  }

  /** A row counts towards clearing only if every suspect was seen and judged in it. */
  private hasUnjudgedSuspect(): boolean {
    const { suspects, values } = this.state.episode;
    return suspects.some((input) => Number.isNaN(this.detector.shares[input] + values[input]));
  }

  private calm(score: number): void {
    const { episode } = this.state;
    if (!(score <= this.threshold) || this.vote?.isFull === false) return;
    episode.normalRows++;
    episode.calmRows = score < CALM_SHARE * this.threshold ? episode.calmRows + 1 : 0;
    const isCalm = this.clearsAfter === undefined && episode.calmRows >= CALM_ROWS;
    if (isCalm || episode.normalRows >= (this.clearsAfter ?? MARGINAL_ROWS)) episode.inAlarm = false;
  }
}
