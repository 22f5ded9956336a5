import { formatDuration } from '../../../foundation/duration.ts';
import { formatQuantity } from '../../../foundation/quantity.ts';
import type { InputLabel } from '../../pipeline/contract.ts';
import type { DetectorContext } from '../detector.ts';
import type { InputScorer } from '../per-input.ts';
import { observe, type UsualPeak } from '../usual-peak.ts';
import { newProfile, type Profile, rewrite, slide } from './profile.ts';
import { LONGEST_BRIDGE, type Reference, standardise } from './reference.ts';

/** The latest healthy samples follow the trained ones in the reference, and overwrite only each other. */
const RECENT_SAMPLES = 2048;
/** Rows that score above this share of the threshold are learnt slowly, or a growing fault would raise its own limit. */
const ODD_SHARE = 0.5;

export interface SearchState {
  readonly profile: Profile;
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

function newState({ samples, window, excluded, distance }: Reference): SearchState {
  const all = new Float64Array(samples.length + RECENT_SAMPLES);
  all.set(samples);
  const profile = newProfile(all, window);
  profile.penalties.fill(0, 0, Math.max(0, samples.length - window + 1));
  for (const start of excluded) profile.penalties[start] = Infinity;
  const counts = { unbroken: 0, repeats: 0, healthy: 0, added: 0, cursor: 0 };
  return { profile, distance: structuredClone(distance), value: NaN, score: NaN, ...counts };
}

/** Scores one input by how far its latest window is from the nearest healthy one, against how far is usual. */
export class Search implements InputScorer<SearchState> {
  readonly state: SearchState;
  private readonly reference: Reference;
  private readonly context: Omit<DetectorContext, 'state'>;

  constructor(reference: Reference, context: Omit<DetectorContext, 'state'>, state = newState(reference)) {
    this.reference = reference;
    this.context = context;
    this.state = state;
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
    const { profile, value, score } = this.state;
    const span = formatDuration(window * this.context.interval);
    const now = formatQuantity(value, unit);
    if (this.isFlat) return `${name} has stood at ${now} for ${span}, which it never did when healthy`;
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

  private take(sample: number): number {
    const { state, reference } = this;
    const { profile } = state;
    state.repeats = sample === profile.window[reference.window - 1] ? state.repeats + 1 : 0;
    if (state.healthy >= reference.window) this.remember(profile.window[0]);
    else state.added = 0;

    // A flat window has no shape to compare, so its level counts in full: that keeps a dropout in alarm.
    const distance = slide(profile, sample, this.isFlat ? 1 : reference.levelWeight);
    state.unbroken++;
    const isJudged = state.unbroken >= reference.window && Number.isFinite(distance);
    const usual = Math.max(state.distance.level, reference.distance.level, reference.resolution);
    const score = isJudged ? distance / usual : NaN;
    state.healthy = score > this.context.threshold ? 0 : state.healthy + 1;
    if (isJudged && !this.isFlat) observe(state.distance, distance, score > ODD_SHARE * this.context.threshold);
    return score;
  }

  /** Adds a sample as it leaves the window: so no neighbour overlaps the window, or holds a sample that alarmed. */
  private remember(sample: number): void {
    const { state, reference } = this;
    const { penalties } = state.profile;
    const position = reference.samples.length + state.cursor;
    rewrite(state.profile, position, sample);
    if (position < penalties.length) penalties[position] = Infinity;
    if (++state.added >= reference.window) penalties[position - reference.window + 1] = 0;
    state.cursor = (state.cursor + 1) % RECENT_SAMPLES;
    if (state.cursor === 0) state.added = 0;
  }
}
