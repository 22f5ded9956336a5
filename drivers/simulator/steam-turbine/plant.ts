import { DAY, HOUR, MINUTE, type Milliseconds } from '../../../foundation/duration.ts';
import { type Random, seededRandom } from '../../../foundation/random.ts';
import { Drift } from '../chance.ts';

export const STEAM_FAULTS = {
  'efficiency-loss': 'Worn seals cost the high-pressure cylinder 2.5 points of efficiency over an hour',
  'run-up': 'A bearing fails over 5 to 9 hours, until shaft vibration trips the turbine',
} as const;
export type SteamFault = keyof typeof STEAM_FAULTS;

export const STEP: Milliseconds = 10 * MINUTE;
/** Shaft vibration, peak to peak, in µm. */
export const TRIP_VIBRATION = 160;

// Loads are in MW.
const FULL_LOAD = 300;
const LOAD_LEVELS = [150, 180, 210, 240, 270, 300] as const;
const MOST_RAMP_PER_STEP = 30;
const MEAN_STAY: Milliseconds = 3 * HOUR;
/** In points of efficiency. */
const SEAL_LOSS = 2.5;
const SEAL_WEAR: Milliseconds = HOUR;
const SHORTEST_RUN_UP: Milliseconds = 5 * HOUR;
const LONGEST_RUN_UP: Milliseconds = 9 * HOUR;
/** The share of a run-up after which it is labelled pre-critical. */
const PRECRITICAL_FROM = 0.4;
/** (k - 1) / k of superheated steam, taken as an ideal gas. */
const EXPANSION_EXPONENT = 0.23;
const ZERO_CELSIUS = 273.15;
const AMBIENT = 40;

/** A 300 MW unit on sliding pressure. It moves in fixed steps, so its history does not depend on when it is polled. */
export class SteamTurbine {
  readonly faults = new Set<SteamFault>();
  /** In MW. */
  load = 0;
  // Of the high-pressure cylinder, in bar and °C.
  inletPressure = 0;
  inletTemperature = 0;
  exhaustPressure = 0;
  exhaustTemperature = 0;
  /** Isentropic, in %, worked out from the four readings above as a control system would. */
  efficiency = 0;
  /** Of the shaft, peak to peak, in µm. */
  vibration = 0;
  /** Of the bearing's metal and of the oil that feeds it, in °C. */
  bearingTemperature = 0;
  oilTemperature = 0;
  /** It stays tripped for as long as the `run-up` fault is on. */
  tripped = false;
  /** The truth: the points of efficiency that are lost. */
  efficiencyLoss = 0;
  /** The truth: from 40% of a run-up until the trip. */
  precritical = false;
  readonly #random: Random;
  readonly #steamHeat: Drift;
  readonly #cooling: Drift;
  readonly #balance: Drift;
  readonly #runUpSpan: Milliseconds;
  /** In °C, by the end of a run-up. */
  readonly #runUpHeat: number;
  #time: number;
  #level: number;
  #load: number;
  /** A change of load bows the shaft a little for a while, which is harmless. In µm. */
  #bow = 0;
  /** The share of the run-up that has passed. */
  #runUp = 0;

  constructor(seed: number, start: number) {
    const random = seededRandom(seed);
    this.#random = random;
    this.#steamHeat = new Drift(random, STEP, 2 * HOUR);
    this.#cooling = new Drift(random, STEP, DAY);
    this.#balance = new Drift(random, STEP, 6 * HOUR);
    this.#runUpSpan = SHORTEST_RUN_UP + (LONGEST_RUN_UP - SHORTEST_RUN_UP) * random.uniform();
    this.#runUpHeat = 18 + 10 * random.uniform();
    this.#level = random.below(LOAD_LEVELS.length);
    this.#load = LOAD_LEVELS[this.#level];
    this.#time = start - STEP;
    this.advanceTo(start);
  }

  advanceTo(time: number): void {
    while (this.#time + STEP <= time) {
      this.#time += STEP;
      this.#wear();
      this.#dispatch();
      if (this.tripped) this.#standStill();
      else {
        this.#expandSteam();
        this.#turnShaft();
      }
    }
  }

  #noise(spread: number): number {
    return spread * this.#random.normal();
  }

  #wear(): void {
    const worn = Math.min(SEAL_LOSS, this.efficiencyLoss + (SEAL_LOSS * STEP) / SEAL_WEAR);
    this.efficiencyLoss = this.faults.has('efficiency-loss') ? worn : 0;
    const isFailing = this.faults.has('run-up');
    this.#runUp = isFailing ? this.#runUp + STEP / this.#runUpSpan : 0;
    this.tripped = isFailing && (this.tripped || this.vibration >= TRIP_VIBRATION);
    this.precritical = !this.tripped && this.#runUp >= PRECRITICAL_FROM;
  }

  #dispatch(): void {
    if (this.#random.uniform() < STEP / MEAN_STAY) this.#level = this.#random.below(LOAD_LEVELS.length);
    const wanted = LOAD_LEVELS[this.#level] - this.#load;
    const ramp = Math.max(-MOST_RAMP_PER_STEP, Math.min(MOST_RAMP_PER_STEP, wanted));
    this.#load += ramp;
    this.#bow = 0.7 * this.#bow + 0.2 * Math.abs(ramp);
  }

  #expandSteam(): void {
    const share = this.#load / FULL_LOAD;
    const inletPressure = 30 + 137 * share;
    const exhaustPressure = 37 * share;
    const inletHeat = ZERO_CELSIUS + 537 + 2 * this.#steamHeat.next();
    // Throttling in the control valves costs most at low load.
    const efficiency = (86 - 14 * (1 - share) - this.efficiencyLoss) / 100;
    const idealDrop = (inlet: number, exhaust: number): number => 1 - (exhaust / inlet) ** EXPANSION_EXPONENT;
    const exhaustHeat = inletHeat * (1 - efficiency * idealDrop(inletPressure, exhaustPressure));

    this.load = this.#load + this.#noise(1.2);
    this.inletPressure = inletPressure + this.#noise(0.15);
    this.exhaustPressure = exhaustPressure + this.#noise(0.04);
    this.inletTemperature = inletHeat - ZERO_CELSIUS + this.#noise(0.4);
    this.exhaustTemperature = exhaustHeat - ZERO_CELSIUS + this.#noise(0.4);
    const drop = (this.inletTemperature - this.exhaustTemperature) / (this.inletTemperature + ZERO_CELSIUS);
    this.efficiency = (100 * drop) / idealDrop(this.inletPressure, this.exhaustPressure);
  }

  /** A failing bearing runs hot from the start, and shakes only late. */
  #turnShaft(): void {
    const share = this.#load / FULL_LOAD;
    const oil = 45 + 2.5 * this.#cooling.next();
    const shaking = 110 * this.#runUp ** 3;
    this.oilTemperature = oil + this.#noise(0.2);
    this.bearingTemperature = oil + 22 + 16 * share + this.#runUpHeat * this.#runUp + this.#noise(0.5);
    this.vibration = 35 + 20 * share + this.#bow + 3 * this.#balance.next() + shaking + this.#noise(1.5);
  }

  #standStill(): void {
    const cooled = (temperature: number, share: number): number => temperature - share * (temperature - AMBIENT);
    this.load = 0;
    this.efficiency = 0;
    this.inletPressure = 1;
    this.exhaustPressure = 1;
    this.inletTemperature = cooled(this.inletTemperature, 0.005);
    this.exhaustTemperature = cooled(this.exhaustTemperature, 0.005);
    this.bearingTemperature = cooled(this.bearingTemperature, 0.2);
    this.vibration = 5 + this.#noise(0.5);
  }
}
