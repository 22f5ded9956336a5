import { HOUR, SECOND } from '../../foundation/duration.ts';
import { formatQuantity } from '../../foundation/quantity.ts';
import type { Cycle } from './cycles.ts';
import { median } from './history.ts';
import { keepLast } from './signals.ts';
import { LITRES, type Station, type Verdicts } from './station.ts';
import { sayFlow, sayShare } from './wording.ts';

export interface PumpMemory {
  /** The flows of its first dry-weather cycles. Once full it never changes, so that slow wear shows. */
  baseline: number[];
  flows: number[];
  backflows: number[];
}

export const BASELINE_CYCLES = 10;
const RECENT_CYCLES = 5;
const TWIN_SHARE = { raise: 0.8, clear: 0.85 };
/** Of the volume that a run draws from the well. */
const BACKFLOW_SHARE = 0.08;

/** One pump's health, from its cycles and starts. */
export class Pump {
  readonly name: string;
  readonly memory: PumpMemory;
  readonly #station: Station;
  readonly #verdicts: Verdicts;
  readonly #starts: number[] = [];
  /** Of the last cycle. */
  flow = Number.NaN;
  measuredAt = -Infinity;
  /** Medians, NaN until there are enough cycles. */
  baseline = Number.NaN;
  recentFlow = Number.NaN;
  backflow = Number.NaN;

  constructor(name: string, memory: PumpMemory, station: Station, verdicts: Verdicts) {
    this.name = name;
    this.memory = memory;
    this.#station = station;
    this.#verdicts = verdicts;
    this.#summarise();
  }

  relearn(): void {
    Object.assign(this.memory, { baseline: [], flows: [], backflows: [] });
    this.#summarise();
  }

  start(time: number): void {
    this.#starts.push(time);
  }

  startsInHour(time: number): number {
    while (this.#starts[0] <= time - HOUR) this.#starts.shift();
    return this.#starts.length;
  }

  judgeStarts(time: number, mayRaise: boolean, mayClear: boolean): void {
    const starts = this.startsInHour(time);
    const { mostStarts } = this.#station;
    const condition = `short-cycling:${this.name}`;
    const count = `${this.name} started ${starts} times in the last hour`;
    if (starts > mostStarts && mayRaise) {
      this.#verdicts.raise(
        condition,
        `${count}, above the limit of ${mostStarts}. Check the set points and the check valve`,
      );
    } else if (starts <= 0.6 * mostStarts && mayClear) this.#verdicts.clear(condition, count);
  }

  /** For a dry-weather cycle outside maintenance. */
  learn(cycle: Cycle, twins: readonly Pump[]): void {
    const { baseline, flows, backflows } = this.memory;
    if (baseline.length < BASELINE_CYCLES) baseline.push(cycle.flow);
    keepLast(flows, cycle.flow, RECENT_CYCLES);
    keepLast(backflows, cycle.backflow, RECENT_CYCLES);
    this.#summarise();
    if (flows.length < RECENT_CYCLES) return;
    this.#judgeCapacity();
    if (this.#station.areTwins) this.#judgeTwin(twins);
    this.#judgeBackflow(cycle);
  }

  #summarise(): void {
    const { baseline, flows, backflows } = this.memory;
    this.baseline = baseline.length >= BASELINE_CYCLES ? median(baseline) : Number.NaN;
    this.recentFlow = flows.length >= RECENT_CYCLES ? median(flows) : Number.NaN;
    this.backflow = backflows.length >= RECENT_CYCLES ? Math.max(0, median(backflows)) : Number.NaN;
  }

  #judgeCapacity(): void {
    const condition = `capacity:${this.name}`;
    const share = this.recentFlow / this.baseline;
    const state = `${this.name} delivers ${sayFlow(this.recentFlow)}, ${sayShare(share)} of its baseline of ${sayFlow(this.baseline)}`;
    if (1 - share > this.#station.capacityLoss) this.#verdicts.raise(condition, `${state}. Check it for rags or wear`);
    else if (1 - share < 0.6 * this.#station.capacityLoss) this.#verdicts.clear(condition, state);
  }

  #judgeTwin(twins: readonly Pump[]): void {
    const [best] = twins
      .filter((twin) => twin !== this && twin.recentFlow > 0)
      .sort((one, other) => other.recentFlow - one.recentFlow);
    if (!best) return;
    const condition = `twin:${this.name}`;
    const share = this.recentFlow / best.recentFlow;
    const state = `${this.name} delivers ${sayFlow(this.recentFlow)}, ${sayShare(share)} of the ${sayFlow(best.recentFlow)} of ${best.name}`;
    if (share > TWIN_SHARE.clear) this.#verdicts.clear(condition, state);
    else if (share < TWIN_SHARE.raise && !this.#verdicts.stands(`capacity:${this.name}`)) {
      this.#verdicts.raise(
        condition,
        `${state}. Check it for rags or wear, or set "twins: false" if they differ in size`,
      );
    }
  }

  #judgeBackflow({ drawn, flow }: Cycle): void {
    const condition = `backflow:${this.name}`;
    // A stop that is seen one poll late looks like backflow.
    const limit = Math.max(BACKFLOW_SHARE * drawn, (flow * this.#station.every) / SECOND);
    const state = `${formatQuantity(Math.round(this.backflow * LITRES), 'L')} flows back after ${this.name} stops, ${sayShare(this.backflow / drawn)} of a run's draw-down`;
    if (this.backflow > limit) this.#verdicts.raise(condition, `${state}. Check its check valve`);
    else if (this.backflow < limit / 2) this.#verdicts.clear(condition, state);
  }
}
