import { median, quantile, sortedFinite } from '../../statistics.ts';
import type { Period } from './periods.ts';

/** In m/s. */
export const BIN_WIDTH = 0.5;
export const LEAST_BIN_PERIODS = 36;
/** Of the expected power. At full load P10 and P90 all but meet the median, and a rounding error would cross them. */
const LEAST_SPREAD = 0.01;
/** What an imported curve is taken to be good to, as shares of the wind speed and of rated power. */
const IMPORTED_WIND_ERROR = 0.08;
const IMPORTED_POWER_ERROR = 0.04;

/** Power at each of the rising wind speeds. */
export interface Reference {
  readonly winds: number[];
  readonly median: number[];
  readonly p10: number[];
  readonly p90: number[];
}

/** Linear between the points, and level beyond them. */
export function interpolate(winds: readonly number[], powers: readonly number[], wind: number): number {
  const next = winds.findIndex((candidate) => candidate >= wind);
  if (next <= 0) return powers[next === 0 ? 0 : powers.length - 1];
  const share = (wind - winds[next - 1]) / (winds[next] - winds[next - 1]);
  return powers[next - 1] + share * (powers[next] - powers[next - 1]);
}

/** The method of bins. Bins with too few periods are left out, so their neighbours bridge them. */
export function learnReference(periods: readonly Period[]): Reference {
  const bins = [...Map.groupBy(periods, ({ wind }) => Math.round(wind / BIN_WIDTH))]
    .filter(([, members]) => members.length >= LEAST_BIN_PERIODS)
    .sort(([a], [b]) => a - b)
    .map(([, members]) => members);
  const powers = bins.map((members) => sortedFinite(members.map(({ power }) => power)));
  return {
    winds: bins.map((members) => median(members.map(({ wind }) => wind))),
    median: powers.map((sorted) => quantile(sorted, 0.5)),
    p10: powers.map((sorted) => quantile(sorted, 0.1)),
    p90: powers.map((sorted) => quantile(sorted, 0.9)),
  };
}

/** A maker's curve has no scatter, so the band is assumed. */
export function importReference(pairs: readonly (readonly [number, number])[]): Reference {
  const sorted = pairs.toSorted(([a], [b]) => a - b);
  // The zeros after cut-out are a stop, not a power to expect.
  const points = sorted.slice(0, sorted.findLastIndex(([, power]) => power > 0) + 1);
  const winds = points.map(([wind]) => wind);
  const median = points.map(([, power]) => power);
  const error = IMPORTED_POWER_ERROR * Math.max(...median);
  const at = (wind: number): number => interpolate(winds, median, wind);
  return {
    winds,
    median,
    p10: winds.map((wind) => Math.min(at(wind * (1 - IMPORTED_WIND_ERROR)), at(wind) - error)),
    p90: winds.map((wind) => Math.max(at(wind * (1 + IMPORTED_WIND_ERROR)), at(wind) + error)),
  };
}

/** 0 on the median, -1 on P10 and +1 on P90. */
export function departureOf({ winds, median, p10, p90 }: Reference, { wind, power }: Period): number {
  const expected = interpolate(winds, median, wind);
  const edge = interpolate(winds, power < expected ? p10 : p90, wind);
  return (power - expected) / Math.max(Math.abs(edge - expected), LEAST_SPREAD * expected);
}
