import { DAY, HOUR } from '../../foundation/duration.ts';
import { median } from './history.ts';
import { keepLast } from './signals.ts';

export interface WeatherMemory {
  /** The highest inflow of each of the last days, and of the day that is being counted. */
  peaks: number[];
  peak: number;
  dayFrom?: number;
  wetAt?: number;
}

const STORM_LINGERS = HOUR;
/** Detectors look back over windows, which hold a storm for some hours after it. */
const AFTERMATH = 4 * HOUR;
const ABOVE_DAILY_PEAK = 1.4;
/** Shares of one pump's flow. */
const STORM_INFLOW = { least: 0.2, firstDay: 0.65, most: 0.85 };

/** Tells high inflow from the station's usual day. */
export class Weather {
  readonly #memory: WeatherMemory;

  constructor(memory: WeatherMemory) {
    this.#memory = memory;
  }

  /** The inflow above which it is raining. NaN while nothing is known of the station. */
  limit(pumpFlow: number): number {
    const usual = ABOVE_DAILY_PEAK * median(this.#memory.peaks);
    if (Number.isNaN(pumpFlow)) return usual;
    if (Number.isNaN(usual)) return STORM_INFLOW.firstDay * pumpFlow;
    return Math.min(STORM_INFLOW.most * pumpFlow, Math.max(STORM_INFLOW.least * pumpFlow, usual));
  }

  noteInflow(time: number, inflow: number): void {
    const memory = this.#memory;
    memory.peak = Math.max(memory.peak, inflow);
    memory.dayFrom = Math.min(memory.dayFrom ?? time, time);
    if (time - memory.dayFrom < DAY) return;
    keepLast(memory.peaks, memory.peak, 15);
    memory.peak = 0;
    memory.dayFrom = time;
  }

  noteRain(time: number): void {
    this.#memory.wetAt = time;
  }

  isStorm(time: number): boolean {
    return Math.abs(time - (this.#memory.wetAt ?? -Infinity)) <= STORM_LINGERS;
  }

  isUnsettled(time: number): boolean {
    return Math.abs(time - (this.#memory.wetAt ?? -Infinity)) <= STORM_LINGERS + AFTERMATH;
  }
}
