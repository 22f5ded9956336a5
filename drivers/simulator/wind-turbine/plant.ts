import { HOUR } from '../../../foundation/duration.ts';
import { type Random, seededRandom } from '../../../foundation/random.ts';
import { Spell } from '../chance.ts';
import {
  CUT_IN_WIND,
  CUT_OUT_WIND,
  FASTEST_ROTOR,
  RATED_POWER,
  RATED_WIND,
  randomTurbine,
  SLOWEST_ROTOR,
  type TurbineDesign,
} from './design.ts';
import { FREEZING_CLOUD_BELOW, STEP, Weather } from './weather.ts';

export const WIND_FAULTS = {
  icing: 'Freezing cloud lays 40 kg of ice an hour on each blade, whenever it is below freezing',
  curtailment: 'The grid holds the turbine to 30% of its rated power',
  'fault-stop': 'The turbine stands still with a fault that is not ice',
} as const;
export type WindFault = keyof typeof WIND_FAULTS;

const HOURS_PER_STEP = STEP / HOUR;
// Masses are in kg on each blade.
const FAULT_ICING_RATE = 40;
/** The ice that costs about two thirds of the most lift that ice can cost. */
const ROUGHENING_ICE = 60;
const MOST_LIFT_LOST = 0.55;
/** The imbalance at this mass makes the controller stop the rotor, until half is gone. */
const STOPPING_ICE = 260;
const MODAL_MASS = 2000;
const MELTING_PER_DEGREE_HOUR = 25;
const SUBLIMATION_PER_HOUR = 1.5;
const SHEDDINGS_PER_HOUR = 0.12;
/** In °C and K: the air of the type's power curve. */
const STANDARD_TEMPERATURE = 15;
const ZERO_CELSIUS = 273.15;
const FEATHERED = 88;
/** How sharply the power curve bends into its limit. */
const KNEE = 8;

/** Readings are 10-minute means. It moves in fixed steps, so its history does not depend on when it is polled. */
export class WindTurbine {
  readonly faults = new Set<WindFault>();
  /** At the nacelle, in m/s. */
  wind = 0;
  /** In kW. */
  power = 0;
  /** In rpm. */
  rotorSpeed = 0;
  /** In degrees. */
  pitch = 0;
  /** In °C. */
  temperature = 0;
  /** Of a blade, RMS, in m/s². */
  vibration = 0;
  /** The blade's first natural frequency, in Hz. */
  frequency = 0;
  /** Whether it is free to produce: false in a fault stop, an ice stop or a storm. A calm leaves it true. */
  running = true;
  /** The controller reports a fault. It does not in an ice stop. */
  faulted = false;
  curtailed = false;
  /** The truth, which no instrument gives: in kg on each blade. */
  iceMass = 0;
  /** The truth: the power that ice costs now, in kW. */
  lostPower = 0;
  readonly #design: TurbineDesign;
  readonly #random: Random;
  readonly #weather: Weather;
  readonly #curtailment: Spell;
  readonly #faultStop: Spell;
  #time: number;
  #isIceStopped = false;

  constructor(seed: number, start: number, changes: Partial<TurbineDesign> = {}) {
    this.#design = { ...randomTurbine(seed), ...changes };
    this.#random = seededRandom(seed);
    this.#weather = new Weather(this.#design, this.#random);
    this.#curtailment = new Spell(this.#random, STEP, this.#design.curtailmentsPerMonth, [2 * HOUR, 10 * HOUR]);
    this.#faultStop = new Spell(this.#random, STEP, this.#design.faultStopsPerMonth, [HOUR, 12 * HOUR]);
    this.#time = start - STEP;
    this.advanceTo(start);
  }

  advanceTo(time: number): void {
    while (this.#time + STEP <= time) {
      this.#time += STEP;
      this.#weather.step(this.#time);
      this.#growIce();
      this.#produce();
      this.#sense();
    }
  }

  #growIce(): void {
    const { wind, temperature, icingRate } = this.#weather;
    const isForced = this.faults.has('icing') && temperature < FREEZING_CLOUD_BELOW;
    const sweep = this.rotorSpeed > 1 ? Math.min(1.5, wind / 8) : 0.2;
    const growth = (isForced ? FAULT_ICING_RATE : icingRate) * sweep;
    const wasting = SUBLIMATION_PER_HOUR + MELTING_PER_DEGREE_HOUR * Math.max(0, temperature);
    const sheds = this.#random.uniform() < SHEDDINGS_PER_HOUR * HOURS_PER_STEP;
    const keptShare = 0.4 * this.#random.uniform();
    this.iceMass = Math.max(0, this.iceMass + (growth > 0 ? growth : -wasting) * HOURS_PER_STEP);
    if (sheds && growth === 0) this.iceMass *= keptShare;
    this.#isIceStopped = this.iceMass > (this.#isIceStopped ? STOPPING_ICE / 2 : STOPPING_ICE);
  }

  #produce(): void {
    const { wind, temperature } = this.#weather;
    const gridShare = this.#curtailment.next() ? 0.2 + 0.5 * this.#curtailment.strength : 1;
    const limit = RATED_POWER * (this.faults.has('curtailment') ? 0.3 : gridShare);
    this.curtailed = limit < RATED_POWER;
    this.faulted = this.#faultStop.next() || this.faults.has('fault-stop');
    const isAvailable = !this.faulted && wind < CUT_OUT_WIND;
    this.running = isAvailable && !this.#isIceStopped;

    const density = (ZERO_CELSIUS + STANDARD_TEMPERATURE) / (ZERO_CELSIUS + temperature);
    const windShare = Math.max(0, wind ** 3 - CUT_IN_WIND ** 3) / (RATED_WIND ** 3 - CUT_IN_WIND ** 3);
    const cleanPower = RATED_POWER * this.#design.rotorQuality * density * windShare;
    const lift = 1 - MOST_LIFT_LOST * (1 - Math.exp(-this.iceMass / ROUGHENING_ICE));
    const limited = (power: number): number => power / (1 + (power / limit) ** KNEE) ** (1 / KNEE);
    const power = this.running ? limited(cleanPower * lift) : 0;
    this.lostPower = isAvailable ? limited(cleanPower) - power : 0;

    // The controller sets torque by rotor speed, so speed follows power; the blades pitch to spill the rest.
    const speed = Math.min(
      FASTEST_ROTOR,
      Math.max(SLOWEST_ROTOR, FASTEST_ROTOR * Math.cbrt(power / (0.7 * RATED_POWER))),
    );
    const turning = Math.min(1, Math.max(0, wind - CUT_IN_WIND + 1));
    const spilled = power > 0 ? 1 - power / (cleanPower * lift) : 0;
    const noise = (spread: number): number => spread * this.#random.normal();
    this.power = power * (1 + noise(0.01)) + noise(3);
    this.rotorSpeed = Math.max(0, (this.running ? speed * turning : 0.3) + noise(0.08));
    this.pitch = (this.running ? 26 * spilled : FEATHERED) + noise(0.15);
  }

  #sense(): void {
    const { wind, temperature, turbulence } = this.#weather;
    const { anemometerGain, vibrationGain, bladeFrequency } = this.#design;
    const noise = (spread: number): number => spread * this.#random.normal();
    this.wind = Math.max(0, wind * anemometerGain * (1 + noise(0.015)) + noise(0.05));
    this.temperature = temperature + noise(0.1);

    const spin = (this.rotorSpeed / FASTEST_ROTOR) ** 2;
    const buffeting = 0.05 + 0.25 * spin + 0.3 * wind * turbulence * (0.3 + 0.7 * spin);
    const imbalance = 0.002 * this.iceMass * spin;
    this.vibration = vibrationGain * (buffeting + imbalance) * (1 + noise(0.05));
    // Spinning and cold both stiffen a blade; ice only weighs it down.
    const stiffening = 1 + 0.04 * spin - 0.0003 * (temperature - STANDARD_TEMPERATURE);
    this.frequency = (bladeFrequency * stiffening) / Math.sqrt(1 + this.iceMass / MODAL_MASS) + noise(0.0015);
  }
}
