import { DAY, HOUR, MINUTE, type Milliseconds } from '../../../foundation/duration.ts';
import type { Random } from '../../../foundation/random.ts';
import { Drift, Spell } from '../chance.ts';
import type { TurbineDesign } from './design.ts';

export const STEP: Milliseconds = 10 * MINUTE;
const YEAR: Milliseconds = 365.25 * DAY;
const WARMEST_DAY: Milliseconds = 200 * DAY;
const WARMEST_HOUR: Milliseconds = 15 * HOUR;
// Temperatures are in °C.
const SEASONAL_SWING = 10;
const DAILY_SWING = 2;
const WEATHER_SPREAD = 3.5;
export const FREEZING_CLOUD_BELOW = -0.5;
/** The wind's steady part, against a spread of 1 in each direction, and the mean speed that results. */
const PREVAILING = 1.5;
const MEAN_OF_SPEED = 1.875;
// In kg an hour on each blade, at 8 m/s.
const SLOWEST_ICING = 8;
const FASTEST_ICING = 60;

const cycle = (time: number, peak: Milliseconds, period: Milliseconds): number =>
  Math.cos((2 * Math.PI * (time - peak)) / period);

/** The air at hub height, as means over one step. */
export class Weather {
  /** In m/s. */
  wind = 0;
  temperature = 0;
  /** The spread of the wind within the step, over its mean. */
  turbulence = 0;
  /** In kg an hour on each blade, at 8 m/s. 0 in clear air. */
  icingRate = 0;
  readonly #design: TurbineDesign;
  readonly #random: Random;
  readonly #along: Drift;
  readonly #across: Drift;
  readonly #gustiness: Drift;
  readonly #warmth: Drift;
  readonly #cloud: Spell;

  constructor(design: TurbineDesign, random: Random) {
    this.#design = design;
    this.#random = random;
    this.#along = new Drift(random, STEP, DAY);
    this.#across = new Drift(random, STEP, DAY);
    this.#gustiness = new Drift(random, STEP, 3 * HOUR);
    this.#warmth = new Drift(random, STEP, 3 * DAY);
    this.#cloud = new Spell(random, STEP, design.icingsPerMonth, [4 * HOUR, 14 * HOUR]);
  }

  step(time: number): void {
    const { meanWind, meanTemperature } = this.#design;
    this.turbulence = 0.11 * Math.exp(0.25 * this.#gustiness.next());
    const gust = 1 + 0.4 * this.turbulence * this.#random.normal();
    this.wind = (gust * meanWind * Math.hypot(PREVAILING + this.#along.next(), this.#across.next())) / MEAN_OF_SPEED;

    const climate = SEASONAL_SWING * cycle(time, WARMEST_DAY, YEAR) + DAILY_SWING * cycle(time, WARMEST_HOUR, DAY);
    this.temperature = meanTemperature + climate + WEATHER_SPREAD * this.#warmth.next();

    const isFreezing = this.#cloud.next() && this.temperature < FREEZING_CLOUD_BELOW;
    this.icingRate = isFreezing ? SLOWEST_ICING * (FASTEST_ICING / SLOWEST_ICING) ** this.#cloud.strength : 0;
  }
}
