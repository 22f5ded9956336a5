import { type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import type { Layout, StoredFrame } from '../../store/readings/stored-frame.ts';
import { shortNumber } from './short-number.ts';

/** A frame stored this little out of time order joins the open window. Anything earlier means a clock set back. */
const DISORDER: Milliseconds = 2 * SECOND;
/** A mean is rounded to this many digits of the range from min to max. */
const MEAN_DIGITS = 5;

export interface PointSummary {
  readonly point: string;
  /** These three are null where `count` is 0. */
  readonly min: number | null;
  readonly mean: number | null;
  readonly max: number | null;
  /** Good values only. */
  readonly count: number;
}

interface Tally {
  readonly point: string;
  min: number;
  max: number;
  sum: number;
  count: number;
}

/** A run of consecutive frames in one interval of the wall clock, tallied by point. */
export class Window {
  readonly from: number;
  /** Left out. */
  readonly to: number;
  readonly unsynchronised: boolean;
  readonly first: number;
  last: number;
  /** By point and unit, so that editing a device's other points does not split a tally. */
  readonly #tallies = new Map<string, Tally>();
  readonly #talliesOfLayout = new Map<number, Tally[]>();

  constructor({ seq, time, unsynchronised }: StoredFrame, interval: Milliseconds) {
    this.from = Math.floor(time / interval) * interval;
    this.to = this.from + interval;
    this.unsynchronised = unsynchronised;
    this.first = seq;
    this.last = seq;
  }

  holds({ time, unsynchronised }: StoredFrame): boolean {
    return time >= this.from - DISORDER && time < this.to && unsynchronised === this.unsynchronised;
  }

  add({ seq, layout, values }: StoredFrame): void {
    this.last = seq;
    const tallies = this.#talliesOfLayout.get(layout.id) ?? this.#meet(layout);
    for (let index = 0; index < values.length; index++) {
      const value = values[index];
      if (Number.isNaN(value)) continue;
      const tally = tallies[index];
      if (value < tally.min) tally.min = value;
      if (value > tally.max) tally.max = value;
      tally.sum += value;
      tally.count++;
    }
  }

  summaries(): PointSummary[] {
    return [...this.#tallies.values()].map(summaryOf);
  }

  #meet({ id, device, points }: Layout): Tally[] {
    const tallies = points.map(({ name, unit = '' }) => {
      const point = `${device}.${name}`;
      const key = `${point} ${unit}`;
      const tally = this.#tallies.get(key) ?? { point, min: Infinity, max: -Infinity, sum: 0, count: 0 };
      this.#tallies.set(key, tally);
      return tally;
    });
    this.#talliesOfLayout.set(id, tallies);
    return tallies;
  }
}

function summaryOf({ point, sum, count, ...extremes }: Tally): PointSummary {
  if (count === 0) return { point, min: null, mean: null, max: null, count };
  const min = shortNumber(extremes.min);
  const max = shortNumber(extremes.max);
  if (min === max) return { point, min, mean: min, max, count };
  const exactMean = sum / count;
  const sharedDigits = Math.max(0, Math.ceil(Math.log10(Math.abs(exactMean) / (max - min))));
  const mean = Number(exactMean.toPrecision(Math.min(17, MEAN_DIGITS + (sharedDigits || 0))));
  return { point, min, mean: Math.min(max, Math.max(min, mean)), max, count };
}
