import { type Match, NO_MATCH, Profile } from './profile.ts';
import { type Measure, warpNearest } from './warp.ts';

/** To bound the distance to a later neighbour, the series is searched in this many parts for each neighbour. */
const PARTS_PER_NEIGHBOUR = 8;

/**
 * Compares a series with itself. A window's strangeness is its distance to the last of its `rank` nearest neighbours,
 * which overlap neither it nor each other. One Euclidean pass bounds them all; only those that matter are then searched.
 */
export class SelfJoin {
  /** For each window, no less than its strangeness; NaN for one that is not allowed. */
  readonly bounds: Float64Array;
  private readonly samples: Float64Array;
  private readonly profile: Profile;
  private readonly measure: Measure;
  private readonly rank: number;
  private readonly exact = new Set<number>();

  constructor(samples: Float64Array, allowed: readonly boolean[], window: number, measure: Measure, rank = 1) {
    this.samples = samples;
    this.measure = measure;
    this.rank = rank;
    const profile = new Profile(samples, new Float64Array(window), measure.levelWeight);
    this.profile = profile;
    for (const [start, isAllowed] of allowed.entries()) if (isAllowed) profile.allow(start);
    for (const sample of samples.subarray(0, window - 1)) profile.slide(sample, measure.levelWeight);
    const winners = rank > 1 ? new Int32Array(PARTS_PER_NEIGHBOUR * rank) : undefined;
    this.bounds = Float64Array.from(allowed, (isAllowed, start) => {
      const restore = profile.barAround(start, window);
      const { distance } = profile.slide(samples[start + window - 1], measure.levelWeight, winners);
      restore();
      if (!isAllowed || distance === Infinity) return NaN;
      return winners ? this.boundFrom(winners) : distance;
    });
  }

  close(): void {
    this.profile.close();
  }

  /** Nearest first; fewer than `rank` if the series has no more. */
  neighbours(start: number): Match[] {
    return this.gather(start, this.profile.window.length, 0);
  }

  /** The strangest of these windows, whose bound is then exact; undefined if none has a neighbour. */
  strangest(starts: readonly number[]): number | undefined {
    const { bounds } = this;
    let found: number | undefined;
    let most = -1;
    for (const start of starts.filter((each) => bounds[each] >= 0).sort((a, b) => bounds[b] - bounds[a] || a - b)) {
      if (bounds[start] <= most) break;
      if (!this.exact.has(start)) this.tighten(start, most);
      if (bounds[start] > most) [found, most] = [start, bounds[start]];
    }
    return found;
  }

  /** Windows this far apart cannot both overlap one neighbour, so any `rank` of them bound the strangeness. */
  private get apart(): number {
    return 2 * this.profile.window.length - 1;
  }

  private boundFrom(winners: Int32Array): number {
    const distances: number[] = [];
    let previous = -Infinity;
    for (const start of winners) {
      if (start < 0 || start - previous < this.apart) continue;
      distances.push(this.profile.distanceTo(start, this.measure.levelWeight));
      previous = start;
    }
    return distances.sort((a, b) => a - b)[this.rank - 1] ?? Infinity;
  }

  /** Brings a bound under `rival` if a quick search can, and otherwise makes it exact. */
  private tighten(start: number, rival: number): void {
    let matches = rival > 0 ? this.gather(start, this.apart, rival) : [];
    if (matches.length < this.rank) {
      matches = this.neighbours(start);
      this.exact.add(start);
    }
    this.bounds[start] = Math.max(...matches.map(({ distance }) => distance));
  }

  /** With `enough` above 0, any windows nearer than that will do, and no others. */
  private gather(start: number, spacing: number, enough: number): Match[] {
    const { profile } = this;
    const query = this.samples.subarray(start, start + profile.window.length);
    const limit = enough > 0 ? { start: -1, distance: enough } : NO_MATCH;
    const restores = [profile.barAround(start, query.length)];
    const matches: Match[] = [];
    while (matches.length < this.rank) {
      const match = warpNearest(profile, query, this.measure, limit, enough);
      if (match.start < 0) break;
      matches.push(match);
      restores.push(profile.barAround(match.start, spacing));
    }
    for (const restore of restores.reverse()) restore();
    return matches;
  }
}
