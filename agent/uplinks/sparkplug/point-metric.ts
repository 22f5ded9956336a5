import { Quality } from '../../../drivers/frame.ts';
import { DataType, type Metric, type Properties } from './payload.ts';

const GOOD: Properties = { Quality: 192 };
const BAD: Properties = { Quality: 0 };
const STALE: Properties = { Quality: 500 };

export function qualityProperty(quality: number): Properties {
  if (quality === Quality.good) return GOOD;
  return quality === Quality.stale ? STALE : BAD;
}

/** What the host was last told of one point, on the live or on the historical side. */
export class Told {
  value = Number.NaN;
  /** Undefined until it has been told anything. */
  quality: number | undefined;
  time = 0;

  /** With an `interval`, one new value counts in each such span of the clock. A change of quality always does. */
  isNews(value: number, quality: number, time: number, interval = 0): boolean {
    if (quality !== this.quality) return true;
    if (quality !== Quality.good || value === this.value) return false;
    return interval === 0 || Math.floor(time / interval) !== Math.floor(this.time / interval);
  }

  /** Hosts keep a metric's quality until they hear another, so a return to good is spelt out. */
  tell(name: string, value: number, quality: number, time: number, historical = false): Metric {
    const isGood = quality === Quality.good;
    const properties = isGood && this.quality === Quality.good ? undefined : qualityProperty(quality);
    this.value = value;
    this.quality = quality;
    this.time = time;
    return { name, type: DataType.Double, time, value: isGood ? value : null, historical, properties };
  }
}
