import { DAY, HOUR, MINUTE, type Milliseconds } from '../../../foundation/duration.ts';
import { type Random, seededRandom } from '../../../foundation/random.ts';

export const BRIDGE_FAULTS = {
  'stiffness-loss': 'Span 2 loses 8% of its stiffness over three hours',
  'gauge-frozen': 'The gauge on span 1 repeats one strain',
} as const;
export type BridgeFault = keyof typeof BRIDGE_FAULTS;

/** In microstrain: under the bridge's own weight, under the heaviest usual traffic, and for each °C above 10. */
export const GAUGES = [
  { name: 'span1', dead: 210, traffic: 12, thermal: 4.6 },
  { name: 'pier1', dead: -260, traffic: -13, thermal: -5.4 },
  { name: 'span2', dead: 340, traffic: 17, thermal: 6.2 },
  { name: 'pier2', dead: -250, traffic: -12, thermal: -5.1 },
  { name: 'span3', dead: 200, traffic: 11, thermal: 4.3 },
] as const;

const CRACKED_GAUGE = 2;
const FROZEN_GAUGE = 0;
const STIFFNESS_LOSS = 0.08;
const CRACK_GROWTH: Milliseconds = 3 * HOUR;
/** In microstrain. */
const GAUGE_NOISE = 0.8;
const STEP: Milliseconds = 5 * MINUTE;
const YEAR: Milliseconds = 365.25 * DAY;
// Temperatures are in °C.
const MEAN_TEMPERATURE = 10;
const SEASONAL_SWING = 11;
const DAILY_SWING = 5;
const WEATHER_SPREAD = 3;
const WEATHER_MEMORY: Milliseconds = 3 * DAY;
const WARMEST_DAY: Milliseconds = 200 * DAY;
const WARMEST_HOUR: Milliseconds = 15 * HOUR;
const BUSIEST_HOUR: Milliseconds = 13 * HOUR;

const cycle = (time: number, peak: Milliseconds, period: Milliseconds): number =>
  Math.cos((2 * Math.PI * (time - peak)) / period);

/** A girder over three spans. It moves in fixed steps, so its history does not depend on when it is polled. */
export class Bridge {
  readonly faults = new Set<BridgeFault>();
  /** In microstrain, in the order of `GAUGES`, each a mean over the latest step. */
  readonly strains = new Float64Array(GAUGES.length);
  temperature = MEAN_TEMPERATURE;
  readonly #random: Random;
  #time: number;
  #weather = 0;
  /** The share of the middle span's stiffness that is gone. */
  #loss = 0;

  constructor(seed: number, start: number) {
    this.#random = seededRandom(seed);
    this.#time = start - STEP;
    this.advanceTo(start);
  }

  advanceTo(time: number): void {
    while (this.#time + STEP <= time) this.#step();
  }

  #step(): void {
    this.#time += STEP;
    const time = this.#time;
    const fading = STEP / WEATHER_MEMORY;
    this.#weather += WEATHER_SPREAD * Math.sqrt(2 * fading) * this.#random.normal() - fading * this.#weather;
    const climate = SEASONAL_SWING * cycle(time, WARMEST_DAY, YEAR) + DAILY_SWING * cycle(time, WARMEST_HOUR, DAY);
    this.temperature = MEAN_TEMPERATURE + climate + this.#weather;

    const busyness = 0.55 + 0.45 * cycle(time, BUSIEST_HOUR, DAY);
    const load = busyness * (0.5 + 0.5 * this.#random.uniform());
    const grown = Math.min(STIFFNESS_LOSS, this.#loss + (STIFFNESS_LOSS * STEP) / CRACK_GROWTH);
    this.#loss = this.faults.has('stiffness-loss') ? grown : 0;

    GAUGES.forEach(({ dead, traffic, thermal }, gauge) => {
      const stiffness = gauge === CRACKED_GAUGE ? 1 - this.#loss : 1;
      const bending = (dead + traffic * load) / stiffness;
      const strain = bending + thermal * (this.temperature - MEAN_TEMPERATURE) + GAUGE_NOISE * this.#random.normal();
      if (gauge !== FROZEN_GAUGE || !this.faults.has('gauge-frozen')) this.strains[gauge] = strain;
    });
  }
}
