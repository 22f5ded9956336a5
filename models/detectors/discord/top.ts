import { quantile, sortedFinite } from '../../statistics.ts';
import type { Match } from './profile.ts';
import { standardise } from './reference.ts';
import { SelfJoin } from './self-join.ts';

/** A flat run is routine, such as a pump at rest, if more than this many are at least a `FLAT_RATIO`th as long. */
const MOST_FLAT_FAULTS = 8;
const FLAT_RATIO = 3;

export interface Discord {
  readonly start: number;
  readonly length: number;
  /** `flat` is a dropout or a frozen value. Such a stretch matches itself, so it has no distance and no neighbours. */
  readonly kind: 'flat' | 'shape';
  /** Nearest first, with distances in the units of the values. The last decides the order of the discords. */
  readonly neighbours: readonly Match[];
}

export interface DiscordQuery {
  readonly window: number;
  readonly band?: number;
  readonly top: number;
  /** A shape that occurs up to this many times is still unusual. */
  readonly repeats: number;
}

/** Longest first. */
function flatFaults(values: Float64Array, window: number): Discord[] {
  const runs: Discord[] = [];
  for (let start = 0, end = 1; end <= values.length; end++) {
    if (values[end] === values[start]) continue;
    if (end - start > 1) runs.push({ start, length: end - start, kind: 'flat', neighbours: [] });
    start = end;
  }
  runs.sort((a, b) => b.length - a.length);
  const routine = runs[MOST_FLAT_FAULTS]?.length ?? 0;
  return runs.filter(({ length }) => length >= window && length > FLAT_RATIO * routine);
}

/** The most unusual stretches that do not overlap, flat ones first. No stretch or neighbour holds a NaN. */
export function topDiscords(values: Float64Array, { window, band, top, repeats }: DiscordQuery): Discord[] {
  const discords = flatFaults(values, window);
  if (discords.length >= top || values.length < window) return discords.slice(0, top);
  const usable = values.slice();
  for (const { start, length } of discords) usable.fill(NaN, start, start + length);
  const sorted = sortedFinite(usable);
  const centre = quantile(sorted, 0.5);
  const scale = quantile(sorted, 0.95) - quantile(sorted, 0.05) || quantile(sorted, 1) - quantile(sorted, 0) || 1;
  const samples = usable.map((value) => standardise(value, { centre, scale }) || 0);
  let unbroken = 0;
  const isWhole = Array.from(usable, (value) => {
    unbroken = Number.isNaN(value) ? 0 : unbroken + 1;
    return unbroken >= window;
  }).slice(window - 1);

  const join = new SelfJoin(samples, isWhole, window, { levelWeight: 1, band }, repeats);
  let open = [...isWhole.keys()];
  while (discords.length < top) {
    const start = join.strangest(open);
    if (start === undefined || join.bounds[start] === 0) break;
    const neighbours = join.neighbours(start).map((match) => ({ ...match, distance: scale * match.distance }));
    discords.push({ start, length: window, kind: 'shape', neighbours });
    open = open.filter((other) => Math.abs(other - start) >= window);
  }
  join.close();
  return discords;
}
