import { HOUR, SECOND } from '../../foundation/duration.ts';
import { quantile, sortedFinite } from '../statistics.ts';

/** A straight line through volume against time. */
export interface Line {
  /** The middle of the fitted span, and the volume there. */
  readonly time: number;
  readonly volume: number;
  /** The net flow into the well, and its standard error. */
  readonly rise: number;
  readonly error: number;
}

const LEAST_READINGS = 5;
const ROUNDS = 3;
/** Huber's 1.345 standard deviations, in median absolute residuals. */
const HUBER_LIMIT = 2;
const MEDIAN_TO_DEVIATION = 1.4826;

export const median = (values: ArrayLike<number>): number =>
  values.length > 0 ? quantile(sortedFinite(values), 0.5) : Number.NaN;

export const volumeOn = (line: Line, time: number): number => line.volume + (line.rise * (time - line.time)) / SECOND;

/** The last hour or two of trusted volumes, at most one a second. */
export class VolumeHistory {
  readonly #times: number[] = [];
  readonly #volumes: number[] = [];

  add(time: number, volume: number): void {
    if (time - (this.#times.at(-1) ?? -Infinity) < 0.9 * SECOND) return;
    this.#times.push(time);
    this.#volumes.push(volume);
    if (time - this.#times[0] < 2 * HOUR) return;
    const stale = this.#times.findIndex((kept) => kept >= time - HOUR);
    this.#times.splice(0, stale);
    this.#volumes.splice(0, stale);
  }

  forget(): void {
    this.#times.length = 0;
    this.#volumes.length = 0;
  }

  /** Huber regression by reweighted least squares. Undefined unless readings cover most of the span. */
  fit(from: number, to: number): Line | undefined {
    const times = this.#times;
    const volumes = this.#volumes;
    const end = times.findLastIndex((time) => time <= to) + 1;
    let start = end;
    while (start > 0 && times[start - 1] >= from) start--;
    const count = end - start;
    if (count < LEAST_READINGS || times[end - 1] - times[start] < 0.6 * (to - from)) return undefined;

    const middle = (times[start] + times[end - 1]) / 2;
    const misses = new Float64Array(count);
    let [volume, rise, spread, typicalMiss] = [0, 0, 0, 0];
    for (let round = 0; round < ROUNDS; round++) {
      const limit = HUBER_LIMIT * typicalMiss;
      let [total, sumX, sumY, sumXX, sumXY] = [0, 0, 0, 0, 0];
      for (let at = 0; at < count; at++) {
        const weight = limit > 0 && misses[at] > limit ? limit / misses[at] : 1;
        const seconds = (times[start + at] - middle) / SECOND;
        total += weight;
        sumX += weight * seconds;
        sumY += weight * volumes[start + at];
        sumXX += weight * seconds * seconds;
        sumXY += weight * seconds * volumes[start + at];
      }
      spread = sumXX - (sumX * sumX) / total;
      rise = (sumXY - (sumX * sumY) / total) / spread;
      volume = (sumY - rise * sumX) / total;
      for (let at = 0; at < count; at++) {
        misses[at] = Math.abs(volumes[start + at] - volume - (rise * (times[start + at] - middle)) / SECOND);
      }
      typicalMiss = misses.toSorted()[count >> 1];
    }
    return { time: middle, volume, rise, error: (MEDIAN_TO_DEVIATION * typicalMiss) / Math.sqrt(spread) };
  }
}
