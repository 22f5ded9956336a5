import { formatDuration } from '../../../foundation/duration.ts';
import { formatQuantity } from '../../../foundation/quantity.ts';
import type { InputLabel } from '../../pipeline/contract.ts';
import type { DetectorContext } from '../detector.ts';
import type { InputScorer } from '../per-input.ts';
import { observe, type UsualPeak } from '../usual-peak.ts';
import { Profile } from './profile.ts';
import { LONGEST_BRIDGE, type Reference, standardise } from './reference.ts';
import { nextNearest } from './warp.ts';

/** The latest healthy samples follow the trained ones in the reference, and overwrite only each other. */
export const RECENT_SAMPLES = 2048;
/** A value is frozen once it has stood this many times longer than it ever did when healthy. */
const FROZEN_RATIO = 3;
/** Rows that score above this share of the threshold are learnt slowly, or a growing fault would raise its own limit. */
const ODD_SHARE = 0.5;

export interface SearchState {
  /** The moving window, oldest first. */
  readonly window: Float64Array;
  /** The latest healthy samples, and 1 at the start of each of their windows that may be a neighbour. */
  readonly recent: Float64Array;
  readonly allowed: Uint8Array;
  longestFlat: number;
  readonly distance: UsualPeak;
  value: number;
  score: number;
  /** Samples in a row: since a gap, equal to the one before, in no alarming window, and added to the reference. */
  unbroken: number;
  repeats: number;
  healthy: number;
  added: number;
  /** Among the recent samples, the next to be overwritten. */
  cursor: number;
}

function newState({ window, distance, longestFlat = 0 }: Reference): SearchState {
  const counts = { unbroken: 0, repeats: 0, healthy: 0, added: 0, cursor: 0, longestFlat };
  const arrays = {
    window: new Float64Array(window),
    recent: new Float64Array(RECENT_SAMPLES),
    allowed: new Uint8Array(RECENT_SAMPLES),
  };
  return { ...arrays, distance: structuredClone(distance), value: NaN, score: NaN, ...counts };
}

function profileOf({ samples, window, excluded, levelWeight }: Reference, state: SearchState): Profile {
  const all = new Float64Array(samples.length + RECENT_SAMPLES);
  all.set(samples);
  all.set(state.recent, samples.length);
  const profile = new Profile(all, state.window, levelWeight);
  const barred = new Set(excluded);
  for (let start = 0; start + window <= samples.length; start++) if (!barred.has(start)) profile.allow(start);
  for (const [start, isAllowed] of state.allowed.entries()) if (isAllowed) profile.allow(samples.length + start);
  return profile;
}

/** Scores one input by how far its latest window is from the nearest healthy one, against how far is usual. */
export class Search implements InputScorer<SearchState> {
  readonly state: SearchState;
  private readonly profile: Profile;
  private readonly reference: Reference;
  private readonly context: Omit<DetectorContext, 'state'>;

  constructor(reference: Reference, context: Omit<DetectorContext, 'state'>, state = newState(reference)) {
    this.reference = reference;
    this.context = context;
    this.state = state;
    this.profile = profileOf(reference, state);
  }

  score(value: number, steps: number): number {
    const { state } = this;
    const sample = standardise(value, this.reference);
    if (steps > LONGEST_BRIDGE) {
      state.unbroken = 0;
      state.healthy = 0;
    } else {
      const previous = standardise(state.value, this.reference);
      for (let step = 1; step < steps; step++) this.take(previous + ((sample - previous) * step) / steps);
    }
    state.value = value;
    state.score = this.take(sample);
    return state.score;
  }

  scoreAbsence(): number {
    return NaN;
  }

  describe({ name, unit }: InputLabel): string {
    const { window, centre, scale } = this.reference;
    const { profile } = this;
    const { value, score, repeats } = this.state;
    const span = formatDuration(window * this.context.interval);
    const now = formatQuantity(value, unit);
    if (this.isFlat)
      return `${name} has stood at ${now} for ${formatDuration((repeats + 1) * this.context.interval)}, which it never did when healthy`;
    const earlier = Array.from(profile.window.subarray(0, -1), (sample) => centre + scale * sample);
    const [low, high] = [Math.min(value, ...earlier), Math.max(value, ...earlier)].map((end) =>
      formatQuantity(Math.abs(end) < 1e-9 * scale ? 0 : end, unit),
    );
    const times = formatQuantity(score, undefined, 2);
    return `${name} is ${now}, and its last ${span} (${low} to ${high}) is ${times} times further from any healthy stretch than usual`;
  }

  private get isFlat(): boolean {
    return this.state.repeats >= this.reference.window - 1;
  }

  /** 0 until the value is frozen; then above the threshold, since a flat line may be near a calm healthy one. */
  private get frozenScore(): number {
    const { threshold } = this.context;
    const limit = Math.max(this.reference.window, FROZEN_RATIO * this.state.longestFlat);
    const isFrozen = this.reference.longestFlat !== undefined && this.state.repeats > limit;
    return isFrozen && Number.isFinite(threshold) ? (threshold * this.state.repeats) / limit : 0;
  }

  private take(sample: number): number {
    const { state, reference, profile } = this;
    const isRepeat = sample === profile.window[reference.window - 1];
    if (!isRepeat && state.healthy > state.repeats) state.longestFlat = Math.max(state.longestFlat, state.repeats);
    state.repeats = isRepeat ? state.repeats + 1 : 0;
    if (state.healthy >= reference.window) this.remember(profile.window[0]);
    else state.added = 0;

    // A flat window has no shape to compare, so its level counts in full: that keeps a dropout in alarm.
    const { distance } = nextNearest(profile, sample, this.isFlat ? { levelWeight: 1 } : reference);
    state.unbroken++;
    const isJudged = state.unbroken >= reference.window && Number.isFinite(distance);
    const usual = Math.max(state.distance.level, reference.distance.level, reference.resolution);
    const score = isJudged ? Math.max(distance / usual, this.frozenScore) : NaN;
    state.healthy = score > this.context.threshold ? 0 : state.healthy + 1;
    if (isJudged && !this.isFlat) observe(state.distance, distance, score > ODD_SHARE * this.context.threshold);
    return score;
  }

  /** Adds a sample as it leaves the window: so no neighbour overlaps the window, or holds a sample that alarmed. */
  private remember(sample: number): void {
    const { state, reference } = this;
    const first = state.cursor - reference.window + 1;
    state.recent[state.cursor] = sample;
    state.allowed.fill(0, Math.max(0, first), state.cursor + 1);
    this.profile.rewrite(reference.samples.length + state.cursor, sample);
    if (++state.added >= reference.window) {
      state.allowed[first] = 1;
      this.profile.allow(reference.samples.length + first);
    }
    state.cursor = (state.cursor + 1) % RECENT_SAMPLES;
    if (state.cursor === 0) state.added = 0;
  }
}
