import { HOUR, MINUTE, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { type Random, seededRandom } from '../../../foundation/random.ts';
import { DEMO_STATION, type StationDesign } from './design.ts';
import type { StationFault } from './faults.ts';
import { Inflow, type Storm } from './inflow.ts';

export interface Pump {
  running: boolean;
  tripped: boolean;
  /** A. */
  current: number;
  /** A share of full speed; 0 when stopped. */
  speed: number;
  /** The true flow, in m³/s. */
  flow: number;
  /** The share of its capacity that it has lost. Set it at any time. */
  capacityLoss: number;
}

export interface Spill {
  readonly start: number;
  /** The latest time at which it was still spilling. */
  end: number;
  /** m³. */
  volume: number;
}

const STEP: Milliseconds = 5 * SECOND;
const STEP_SECONDS = STEP / SECOND;
// Currents, in A.
const PUMP_CURRENT = 14;
const CURRENT_NOISE = 0.1;
/** With each fault, pump 1 has these shares of its flow and of its current. */
const PUMP_FAULTS = [
  { fault: 'pump1-blocked', flow: 0.3, current: 1.15 },
  { fault: 'pump1-worn', flow: 0.85, current: 1 },
  { fault: 'pump1-airlocked', flow: 0, current: 0.6 },
] as const;
/** A variable-speed pump runs at this share of full speed at the stop level, where it gives this share of its flow. */
const LEAST_SPEED = 0.6;
const LEAST_FLOW = 0.2;
// As shares of the band between the stop and start levels.
const SHORT_DRAW_DOWN = 0.2;
const MAIN_VOLUME = 0.3;
const RADAR_STEP = 1.5;
const RADAR_SPIKE = 3;
const DRAIN_BACK_TIME: Milliseconds = MINUTE;
const SPIKE_EVERY: Milliseconds = 30 * MINUTE;
/** m an hour. */
const RUNAWAY_RATE = 0.3;
/** As `Storm.peak`. */
const STORM_PEAK = 0.8;
const FLOOD_PEAK = 1.4;

/** A wet well with two pumps that take turns. The same seed gives the same history, however it is stepped. */
export class PumpStation {
  readonly design: StationDesign;
  /** Add or delete at any time. */
  readonly faults = new Set<StationFault>();
  readonly pumps: readonly Pump[] = [0, 1].map(() => ({
    running: false,
    tripped: false,
    current: 0,
    speed: 0,
    flow: 0,
    capacityLoss: 0,
  }));
  readonly spills: Spill[] = [];
  /** The true level, in m. The pumps' controller has its own switches, so a radar fault does not upset it. */
  level: number;
  /** What the radar reports, in m to the millimetre; NaN without an echo. */
  radarLevel: number;
  /** The true inflow from the sewer, in m³/s. */
  inflow: number;
  /** The float switch, which closes at `design.floatLevel`. */
  floatHigh = false;
  readonly #random: Random;
  readonly #sewer: Inflow;
  readonly #band: number;
  #time: number;
  #duty = 0;
  #pumpsWanted = 0;
  /** What stands in the rising main and would drain back through a leaking valve, in m³. */
  #inMain = 0;
  #radarDrift = 0;
  #spikingFor: Milliseconds = 0;

  constructor(seed: number, start: number, design = DEMO_STATION) {
    this.design = design;
    this.#random = seededRandom(seed);
    this.#sewer = new Inflow(design, this.#random);
    this.#time = start;
    this.#band = design.startLevel - design.stopLevel;
    this.level = design.stopLevel + 0.4 * this.#band;
    this.radarLevel = Math.round(this.level * 1000) / 1000;
    this.inflow = design.meanInflow;
  }

  addStorm(storm: Storm): void {
    this.#sewer.storms.push(storm);
  }

  advanceTo(time: number): void {
    while (this.#time + STEP <= time) {
      this.#time += STEP;
      this.#control();
      const rain = this.faults.has('flood') ? FLOOD_PEAK : this.faults.has('storm') ? STORM_PEAK : 0;
      this.inflow = this.#sewer.next(this.#time, STEP, rain);
      const gained = (this.inflow - this.#pump()) * STEP_SECONDS + this.#drainBack();
      this.level += gained / this.design.area;
      this.#spill();
      this.#measure();
    }
  }

  #control(): void {
    const { assistLevel, startLevel, stopLevel } = this.design;
    const stopAt = this.faults.has('short-cycling') ? startLevel - SHORT_DRAW_DOWN * this.#band : stopLevel;
    if (this.level >= assistLevel) this.#pumpsWanted = 2;
    else if (this.level >= startLevel) this.#pumpsWanted = Math.max(1, this.#pumpsWanted);
    else if (this.level <= stopAt && this.#pumpsWanted > 0) {
      this.#pumpsWanted = 0;
      this.#duty = 1 - this.#duty;
    }
    this.pumps[0].tripped = this.faults.has('pump1-tripped');
    const duty = this.pumps[this.#duty];
    const standby = this.pumps[1 - this.#duty];
    duty.running = !duty.tripped && this.#pumpsWanted >= 1;
    standby.running = !standby.tripped && this.#pumpsWanted >= (duty.tripped ? 1 : 2);
  }

  /** Sets each pump's speed, flow and current, and returns their flow together. */
  #pump(): number {
    const { capacities, curve, parallelShare, drive, stopLevel } = this.design;
    const aboveStop = (this.level - stopLevel) / this.#band;
    const demand = drive === 'fixed' ? 1 : Math.max(0, Math.min(1, aboveStop));
    const speed = LEAST_SPEED + (1 - LEAST_SPEED) * demand;
    const bySpeed = LEAST_FLOW + (1 - LEAST_FLOW) * demand;
    const byHead = 1 + curve * (aboveStop - 0.5) * this.#band;
    const byCompany = this.pumps[0].running && this.pumps[1].running ? parallelShare : 1;
    this.pumps.forEach((pump, index) => {
      const fault = index === 0 ? PUMP_FAULTS.find(({ fault }) => this.faults.has(fault)) : undefined;
      const current = PUMP_CURRENT * speed ** 2 * (fault?.current ?? 1) + CURRENT_NOISE * this.#random.normal();
      const capacity = capacities[index] * (1 - pump.capacityLoss) * (fault?.flow ?? 1);
      pump.speed = pump.running ? speed : 0;
      pump.current = pump.running ? current : 0;
      pump.flow = pump.running ? capacity * bySpeed * byHead * byCompany : 0;
    });
    return this.pumps[0].flow + this.pumps[1].flow;
  }

  /** m³ in this step. */
  #drainBack(): number {
    if (this.#pumpsWanted > 0) {
      this.#inMain = this.faults.has('backflow') ? MAIN_VOLUME * this.#band * this.design.area : 0;
      return 0;
    }
    const drained = (this.#inMain * STEP) / DRAIN_BACK_TIME;
    this.#inMain -= drained;
    return drained;
  }

  #spill(): void {
    const { overflowLevel, area } = this.design;
    if (this.level <= overflowLevel) return;
    const volume = (this.level - overflowLevel) * area;
    this.level = overflowLevel;
    const latest = this.spills.at(-1);
    if (latest?.end === this.#time - STEP) Object.assign(latest, { end: this.#time, volume: latest.volume + volume });
    else this.spills.push({ start: this.#time, end: this.#time, volume });
  }

  #measure(): void {
    const { faults, design } = this;
    this.floatHigh =
      faults.has('float-stuck-high') || (!faults.has('float-stuck-low') && this.level >= design.floatLevel);
    this.#radarDrift = faults.has('radar-runaway') ? this.#radarDrift + (RUNAWAY_RATE * STEP) / HOUR : 0;
    let measured = this.level + this.#radarDrift + design.noise * this.#random.normal();
    if (faults.has('radar-step')) measured += RADAR_STEP * this.#band;
    if (faults.has('radar-spike') && this.#spikingFor % SPIKE_EVERY < MINUTE) measured += RADAR_SPIKE * this.#band;
    this.#spikingFor = faults.has('radar-spike') ? this.#spikingFor + STEP : 0;
    if (faults.has('radar-no-echo')) this.radarLevel = NaN;
    else if (faults.has('radar-dropout')) this.radarLevel = 0;
    else if (!faults.has('radar-frozen')) this.radarLevel = Math.round(measured * 1000) / 1000;
  }
}
