import type { Milliseconds } from '../../../foundation/duration.ts';
import type { Trace } from '../../charts/chart-data.ts';
import { longestPause, traceWriter } from '../../report/thinning.ts';
import type { TimeRange } from '../../store/readings/stored-frame.ts';

/** Enough for a meter's total to show its last digit. */
const DIGITS = 12;
const LEAST_TO_TELL_PACE = 3;

interface Pixel {
  min: number;
  minTime: number;
  max: number;
  maxTime: number;
  count: number;
  /** Its readings span `start` to `end`, and the next is due by `due`. */
  start: number;
  end: number;
  due: number;
}

/** One point's least and greatest value in each pixel of a chart. Values may come in any order, as after a clock's step. */
export class Pixels {
  /** Whether some readings are not in the trace. */
  isThinned = false;
  readonly length: Milliseconds;
  readonly #range: TimeRange;
  readonly #pixels: (Pixel | undefined)[];
  #longestPause = 0;

  constructor(range: TimeRange, width: number) {
    this.#range = range;
    this.length = (range.to + 1 - range.from) / width;
    this.#pixels = new Array(width).fill(undefined);
  }

  /** Good readings that were stored one after another. */
  addReadings(times: Float64Array, values: ArrayLike<number>): void {
    if (times.length >= LEAST_TO_TELL_PACE || this.#longestPause === 0) this.#longestPause = longestPause(times);
    for (let at = 0; at < times.length; at++)
      this.#add(times[at], values[at], times[at], times[at], this.#longestPause);
  }

  /** Extremes that lie somewhere from `start` to `end`. The next reading is due `pause` later. */
  addExtremes(start: number, end: number, pause: Milliseconds, min: number, max: number): void {
    const third = Math.round((end - start) / 3);
    this.#add(start + third, min, start, end, pause);
    this.#add(end - third, max, start, end, pause);
    this.isThinned = true;
  }

  /** A gap breaks the line if it is wider than a pixel. */
  trace(): Trace {
    const { trace, add } = traceWriter(DIGITS);
    let drawn: number | undefined;
    let bridged = -Infinity;
    for (const pixel of this.#pixels) {
      if (!pixel) continue;
      const { min, minTime, max, maxTime } = pixel;
      const first = Math.min(minTime, maxTime);
      if (drawn !== undefined && pixel.start > bridged) add(Math.round((drawn + first) / 2), null);
      drawn = Math.max(minTime, maxTime);
      add(first, first === minTime ? min : max);
      if (drawn > first || min !== max) add(drawn, first === minTime ? max : min);
      bridged = Math.max(bridged, pixel.due, pixel.end + this.length);
    }
    return trace;
  }

  #add(time: number, value: number, start: number, end: number, pause: Milliseconds): void {
    if (time < this.#range.from || time > this.#range.to || !Number.isFinite(value)) return;
    const index = Math.floor((time - this.#range.from) / this.length);
    const pixel = this.#pixels[index];
    if (!pixel) {
      this.#pixels[index] = {
        min: value,
        minTime: time,
        max: value,
        maxTime: time,
        count: 1,
        start,
        end,
        due: end + pause,
      };
      return;
    }
    if (value < pixel.min) {
      pixel.min = value;
      pixel.minTime = time;
    } else if (value >= pixel.max) {
      pixel.max = value;
      pixel.maxTime = time;
    }
    pixel.start = Math.min(pixel.start, start);
    pixel.end = Math.max(pixel.end, end);
    pixel.due = Math.max(pixel.due, end + pause);
    if (++pixel.count > 2) this.isThinned = true;
  }
}
