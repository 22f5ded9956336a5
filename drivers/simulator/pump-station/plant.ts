import { DAY, HOUR, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { type Random, seededRandom } from '../../../foundation/random.ts';

export type StationFault = 'pump1-blocked' | 'pump1-tripped' | 'radar-frozen' | 'radar-no-echo';

export interface Pump {
  running: boolean;
  tripped: boolean;
  /** A. */
  current: number;
}

const STEP: Milliseconds = 5 * SECOND;
/** m². */
const WELL_AREA = 12;
// Levels, in m above the floor.
const STOP_LEVEL = 1;
const DUTY_LEVEL = 2;
const ASSIST_LEVEL = 2.6;
const OVERFLOW_LEVEL = 4;
/** Standard deviation, in m. */
const RADAR_NOISE = 0.004;
// Flows, in m³/s.
const MEAN_INFLOW = 0.015;
const PUMP_FLOW = 0.045;
// Inflow varies by these shares of its mean: with the time of day, and at random.
const DAILY_SWING = 0.25;
const WANDER = 0.05;
const WANDER_TIME: Milliseconds = HOUR;
const PEAK_TIME: Milliseconds = 13 * HOUR;
// Currents, in A.
const PUMP_CURRENT = 14;
const CURRENT_NOISE = 0.1;
// A blocked pump has these shares of its flow and of its current.
const BLOCKED_FLOW = 0.3;
const BLOCKED_CURRENT = 1.15;

/** A wet well with two pumps that take turns. The same seed gives the same history, however it is stepped. */
export class PumpStation {
  /** Add or delete at any time. */
  readonly faults = new Set<StationFault>();
  readonly pumps: readonly Pump[] = [0, 1].map(() => ({ running: false, tripped: false, current: 0 }));
  /** The true level, in m. The pumps' controller has its own switches, so a radar fault does not upset it. */
  level = 1.4;
  /** What the radar reports, in m to the millimetre; NaN without an echo. */
  radarLevel = this.level;
  readonly #random: Random;
  #time: number;
  #wander = 0;
  #duty = 0;
  #pumpsWanted = 0;

  constructor(seed: number, start: number) {
    this.#random = seededRandom(seed);
    this.#time = start;
  }

  advanceTo(time: number): void {
    while (this.#time + STEP <= time) {
      this.#time += STEP;
      this.#control();
      const netFlow = this.#inflow() - this.#pump();
      this.level = Math.min(OVERFLOW_LEVEL, this.level + (netFlow * (STEP / SECOND)) / WELL_AREA);
      this.#measure();
    }
  }

  #control(): void {
    if (this.level >= ASSIST_LEVEL) this.#pumpsWanted = 2;
    else if (this.level >= DUTY_LEVEL) this.#pumpsWanted = Math.max(1, this.#pumpsWanted);
    else if (this.level <= STOP_LEVEL && this.#pumpsWanted > 0) {
      this.#pumpsWanted = 0;
      this.#duty = 1 - this.#duty;
    }
    this.pumps[0].tripped = this.faults.has('pump1-tripped');
    const duty = this.pumps[this.#duty];
    const standby = this.pumps[1 - this.#duty];
    duty.running = !duty.tripped && this.#pumpsWanted >= 1;
    standby.running = !standby.tripped && this.#pumpsWanted >= (duty.tripped ? 1 : 2);
  }

  #inflow(): number {
    // An Ornstein-Uhlenbeck process of unit variance.
    const decay = STEP / WANDER_TIME;
    this.#wander += Math.sqrt(2 * decay) * this.#random.normal() - decay * this.#wander;
    const daily = Math.cos((2 * Math.PI * ((this.#time - PEAK_TIME) % DAY)) / DAY);
    return MEAN_INFLOW * (1 + DAILY_SWING * daily + WANDER * this.#wander);
  }

  /** Sets each pump's current, and returns their flow together. */
  #pump(): number {
    let outflow = 0;
    this.pumps.forEach((pump, index) => {
      const isBlocked = index === 0 && this.faults.has('pump1-blocked');
      const current = PUMP_CURRENT * (isBlocked ? BLOCKED_CURRENT : 1) + CURRENT_NOISE * this.#random.normal();
      pump.current = pump.running ? current : 0;
      if (pump.running) outflow += PUMP_FLOW * (isBlocked ? BLOCKED_FLOW : 1);
    });
    return outflow;
  }

  #measure(): void {
    const measured = this.level + RADAR_NOISE * this.#random.normal();
    if (this.faults.has('radar-no-echo')) this.radarLevel = NaN;
    else if (!this.faults.has('radar-frozen')) this.radarLevel = Math.round(measured * 1000) / 1000;
  }
}
