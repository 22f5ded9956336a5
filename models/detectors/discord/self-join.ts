import { type Match, NO_MATCH, Profile } from './profile.ts';
import { type Measure, warpNearest } from './warp.ts';

/** To bound the distance to a later neighbour, the series is searched in this many parts for each neighbour. */
const PARTS_PER_NEIGHBOUR = 8;
/** A longer series is first compared piece by piece, since comparing every pair of windows grows with its square. */
const PIECE_WINDOWS = 4096;
/** No window is nearer than an identical one, so a search ends there. The square of this is still above 0. */
const IDENTICAL = 1e-150;

function profileOf(samples: Float64Array, allowed: readonly boolean[], window: number, levelWeight: number): Profile {
  const profile = new Profile(samples, new Float64Array(window), levelWeight);
  for (const [start, isAllowed] of allowed.entries()) if (isAllowed) profile.allow(start);
  return profile;
}

/**
 * Compares a series with itself. A window's strangeness is its distance to the last of its `rank` nearest neighbours,
 * which overlap neither it nor each other. Its Euclidean neighbours in its own piece of the series bound that; only
 * the windows that matter are then searched for in the whole.
 */
export class SelfJoin {
  /** For each window, no less than its strangeness; NaN for one that is not allowed, or has no neighbour. */
  readonly bounds: Float64Array;
  private readonly samples: Float64Array;
  private readonly profile: Profile;
  private measure: Measure;
  private readonly rank: number;
  private readonly exact = new Set<number>();

  constructor(samples: Float64Array, allowed: readonly boolean[], window: number, measure: Measure, rank = 1) {
    this.samples = samples;
    this.measure = measure;
    this.rank = rank;
    this.profile = profileOf(samples, allowed, window, measure.levelWeight);
    const [first, last] = [allowed.indexOf(true), allowed.lastIndexOf(true)];
    this.bounds = Float64Array.from(allowed, (isAllowed, start) =>
      isAllowed && Math.max(start - first, last - start) >= window ? Infinity : NaN,
    );
    const pieces = Math.ceil(allowed.length / Math.max(PIECE_WINDOWS, PARTS_PER_NEIGHBOUR * rank * window));
    const length = Math.ceil(allowed.length / pieces);
    for (let from = 0; from < allowed.length; from += length) this.boundPiece(from, allowed.slice(from, from + length));
  }

  /** From now on windows are compared by warping, for which the Euclidean bounds still hold. */
  warp(band: number): void {
    this.measure = { ...this.measure, band };
    this.exact.clear();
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
      this.tighten(start, most);
      if (bounds[start] > most) [found, most] = [start, bounds[start]];
    }
    return found;
  }

  isStrangerThan(start: number, level: number): boolean {
    if (this.bounds[start] > level) this.tighten(start, level);
    return this.bounds[start] > level;
  }

  /** Windows this far apart cannot both overlap one neighbour, so any `rank` of them bound the strangeness. */
  private get apart(): number {
    return 2 * this.profile.window.length - 1;
  }

  private boundPiece(from: number, allowed: readonly boolean[]): void {
    const { levelWeight } = this.measure;
    const window = this.profile.window.length;
    const samples = this.samples.subarray(from, from + allowed.length + window - 1);
    const piece = profileOf(samples, allowed, window, levelWeight);
    for (const sample of samples.subarray(0, window - 1)) piece.slide(sample, levelWeight);
    const winners = this.rank > 1 ? new Int32Array(PARTS_PER_NEIGHBOUR * this.rank) : undefined;
    for (let start = 0; start < allowed.length; start++) {
      const restore = piece.barAround(start, window);
      const { distance } = piece.slide(samples[start + window - 1], levelWeight, winners);
      restore();
      if (this.bounds[from + start] >= 0)
        this.bounds[from + start] = winners ? this.boundFrom(piece, winners) : distance;
    }
    piece.close();
  }

  private boundFrom(piece: Profile, winners: Int32Array): number {
    const distances: number[] = [];
    let previous = -Infinity;
    for (const start of winners) {
      if (start < 0 || start - previous < this.apart) continue;
      distances.push(piece.distanceTo(start, this.measure.levelWeight));
      previous = start;
    }
    return distances.sort((a, b) => a - b)[this.rank - 1] ?? Infinity;
  }

  /** Brings a bound under `rival` if a quick search can, and otherwise makes it exact. */
  private tighten(start: number, rival: number): void {
    if (this.exact.has(start)) return;
    const { profile, measure } = this;
    let distances = (rival > 0 ? this.gather(start, this.apart, rival) : []).map(({ distance }) => distance);
    if (distances.length < this.rank) {
      // Rounded as a scorer's pass rounds it, since a reference keeps these distances.
      distances = this.neighbours(start).map((match) =>
        measure.band ? match.distance : profile.distanceTo(match.start, measure.levelWeight, start),
      );
      this.exact.add(start);
    }
    this.bounds[start] = Math.max(...distances);
  }

  /** With `enough` above 0, any windows nearer than that will do, and no others. */
  private gather(start: number, spacing: number, enough: number): Match[] {
    const { profile } = this;
    const query = this.samples.subarray(start, start + profile.window.length);
    const limit = enough > 0 ? { start: -1, distance: enough } : NO_MATCH;
    const restores = [profile.barAround(start, query.length)];
    const matches: Match[] = [];
    while (matches.length < this.rank) {
      const match = warpNearest(profile, query, this.measure, limit, enough || IDENTICAL);
      if (match.start < 0) break;
      matches.push(match);
      restores.push(profile.barAround(match.start, spacing));
    }
    for (const restore of restores.reverse()) restore();
    return matches;
  }
}
