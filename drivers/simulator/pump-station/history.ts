import { DAY, HOUR, type Milliseconds } from '../../../foundation/duration.ts';
import { seededRandom } from '../../../foundation/random.ts';
import type { PumpStation } from './plant.ts';

/** One storm on every third day from `from`, of 3 to 10 hours: from a shower to one that overflows. */
export function addWeather(station: PumpStation, seed: number, from: number, to: number): void {
  const random = seededRandom(seed);
  for (let day = from; day < to; day += 3 * DAY) {
    const start = day + random.uniform() * DAY;
    station.addStorm({ start, duration: (3 + 7 * random.uniform()) * HOUR, peak: 0.4 + random.uniform() });
  }
}

/** The radar's readings, the first of them at `from`. */
export function radarHistory(
  station: PumpStation,
  from: number,
  span: Milliseconds,
  every: Milliseconds,
): Float64Array {
  return Float64Array.from({ length: span / every }, (_, row) => {
    station.advanceTo(from + row * every);
    return station.radarLevel;
  });
}
