import { HOUR, MINUTE, SECOND } from '../../foundation/duration.ts';
import { formatQuantity } from '../../foundation/quantity.ts';
import type { Cycle } from './cycles.ts';
import { median } from './history.ts';
import { keepLast } from './signals.ts';
import { LITRES, type Station, type Verdicts } from './station.ts';
import { sayFlow, sayShare } from './wording.ts';

export interface PumpMemory {
  /** The flows of its first dry-weather cycles. Once full it never changes, so that slow wear shows. */
  baseline: number[];
  /** What each of those cycles drew from the well. */
  drawn: number[];
  flows: number[];
  backflows: number[];
}

export const BASELINE_CYCLES = 10;
const RECENT_CYCLES = 5;
/** Of its baseline: a pump this weak may never finish a run alone, so it is judged by how its runs begin. */
const WEAK_SHARE = 0.6;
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
  /** A rough flow from the first minutes of its last lone run. */
  #openingFlow = Number.NaN;
  /** When the runs began that moved nothing, since its last sound cycle. */
  readonly idleRuns = new Set<number>();
  #wasWeak = false;
  /** The starts in an hour that its baseline explains. */
  #possibleStarts = Infinity;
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
    Object.assign(this.memory, { baseline: [], drawn: [], flows: [], backflows: [] });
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
    const mostStarts = Math.min(this.#station.mostStarts, this.#possibleStarts);
    const condition = `short-cycling:${this.name}`;
    const count = `${this.name} started ${starts} times in the last hour`;
    if (starts > mostStarts && mayRaise) {
      this.#verdicts.raise(
        condition,
        `${count}, above the limit of ${mostStarts}. Check the set points and the check valve`,
      );
    } else if (starts <= 0.6 * mostStarts && mayClear) this.#verdicts.clear(condition, count);
  }

  /** What it moves when nothing is wrong with it. NaN until it has been measured. */
  get soundFlow(): number {
    return this.baseline || Math.max(this.flow || 0, ...this.memory.baseline) || Number.NaN;
  }

  /** What it can be relied on to move. */
  get leastFlow(): number {
    if (this.idleRuns.size > 0) return 0;
    return (this.#openingFlow < WEAK_SHARE * this.flow ? this.#openingFlow : this.flow) || 0;
  }

  /** Sudden rain can match a pump's flow by chance, but not twice, and not for long. */
  idle(runFrom: number, idleFor: number, state: string): void {
    if (this.idleRuns.size < 2) this.idleRuns.add(runFrom);
    if (this.idleRuns.size < 2 && idleFor < 45 * MINUTE) return;
    const advice = 'Check it for a blockage, an air lock or a shut valve';
    this.#verdicts.raise(`draw-down:${this.name}`, `${this.name} ${state}. ${advice}`);
  }

  /** Rain that begins just as a run does looks the same, so it takes two runs in a row. */
  open(flow: number, isMoving: boolean): void {
    const isWeak = isMoving && flow < WEAK_SHARE * this.baseline;
    const isKnown = ['capacity', 'draw-down'].some((kind) => this.#verdicts.stands(`${kind}:${this.name}`));
    if (isWeak && this.#wasWeak && !isKnown) {
      this.memory.flows.length = 0;
      this.measuredAt = -Infinity;
      this.#summarise();
      const state = `${this.name} delivers about ${sayFlow(Math.max(0, flow))}, against its baseline of ${sayFlow(this.baseline)}`;
      this.#verdicts.raise(`capacity:${this.name}`, `${state}. Check it for a blockage`);
    }
    this.#wasWeak = isWeak;
    this.#openingFlow = Math.max(0, flow);
  }

  /** For a dry-weather cycle outside maintenance. */
  learn(cycle: Cycle, twins: readonly Pump[]): void {
    const { baseline, flows, backflows } = this.memory;
    if (baseline.length < BASELINE_CYCLES) {
      baseline.push(cycle.flow);
      this.memory.drawn.push(cycle.drawn);
    }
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
    // Cycles are quickest when inflow is half of the pump's flow.
    const quickestCycle = ((4 * median(this.memory.drawn)) / this.baseline) * SECOND;
    this.#possibleStarts = Math.ceil(HOUR / quickestCycle) + 1 || Infinity;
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
    const limit = Math.max(BACKFLOW_SHARE * drawn, (1.5 * flow * this.#station.every) / SECOND);
    const state = `${formatQuantity(Math.round(this.backflow * LITRES), 'L')} flows back after ${this.name} stops, ${sayShare(this.backflow / drawn)} of a run's draw-down`;
    if (this.backflow > limit) this.#verdicts.raise(condition, `${state}. Check its check valve`);
    else if (this.backflow < limit / 2) this.#verdicts.clear(condition, state);
  }
}
