import type { Frame } from '../../drivers/frame.ts';
import { MINUTE, type Milliseconds } from '../../foundation/duration.ts';
import type { Pipeline } from '../../models/pipeline/contract.ts';
import { createPipeline } from '../../models/pipeline/pipeline.ts';
import type { Alarms } from '../alarms/alarms.ts';
import type { Cancel, Clock } from '../clock.ts';
import type { SavedStates } from '../store/saved-states.ts';
import { addressOf, type DeviceInfo, type PointAddress } from './point-address.ts';
import { RecentReadings } from './recent-readings.ts';
import type { MonitorConfig } from './section.ts';
import type { Watcher } from './watcher.ts';

const LEAST_SAVE_INTERVAL: Milliseconds = 5 * MINUTE;
/** Holds a monitor's saves to 20 bytes a second, however much its detector remembers. */
const SAVE_INTERVAL_PER_BYTE: Milliseconds = 50;
const MOST_POINTS_IN_EVIDENCE = 8;

export interface MonitorParts {
  readonly devices: readonly DeviceInfo[];
  readonly alarms: Alarms;
  readonly states: Pick<SavedStates, 'load' | 'save'>;
  readonly clock: Clock;
}

/** Feeds a pipeline from frames, and tells the alarms when its verdict changes. */
export class Monitor implements Watcher {
  readonly name: string;
  readonly devices: readonly string[];
  readonly inputs: readonly PointAddress[];
  readonly #config: MonitorConfig;
  readonly #parts: MonitorParts;
  readonly #pipeline: Pipeline;
  readonly #gate?: PointAddress;
  readonly #recent: readonly RecentReadings[];
  readonly #row: Float64Array;
  #gateValue = Number.NaN;
  /** The frame that opened the row being gathered. */
  #opener?: Frame;
  #cancelWait?: Cancel;
  #saveDue: number;
  #score?: number;

  constructor(config: MonitorConfig, parts: MonitorParts) {
    this.name = config.name;
    this.#config = config;
    this.#parts = parts;
    this.inputs = config.inputs.map((point) => addressOf(point, parts.devices));
    this.#gate = config.when ? addressOf(config.when, parts.devices) : undefined;
    this.devices = [...new Set([...this.inputs, this.#gate].flatMap((address) => address?.device ?? []))];
    this.#recent = this.inputs.map(() => new RecentReadings());
    this.#row = new Float64Array(this.inputs.length).fill(Number.NaN);
    this.#saveDue = parts.clock.steady() + LEAST_SAVE_INTERVAL;
    this.#pipeline = createPipeline(config.model, {
      inAlarm: parts.alarms.stands(this.name),
      saved: parts.states.load(`monitor ${this.name}`),
    });
  }

  /** Frames of one millisecond make one row, as they do in an export, so that a replay gives the same alarms. */
  see(frame: Frame): void {
    if (this.#opener && this.#opener.time !== frame.time) this.#judge();
    for (let input = 0; input < this.inputs.length; input++) {
      const { device, index } = this.inputs[input];
      if (device !== frame.device || Number.isNaN(frame.values[index])) continue;
      this.#row[input] = frame.values[index];
      this.#recent[input].add(frame.time, frame.values[index]);
    }
    if (this.#gate?.device === frame.device) this.#gateValue = frame.values[this.#gate.index];

    this.#opener ??= frame;
    if (this.devices.length === 1) this.#judge();
    else this.#cancelWait ??= this.#parts.clock.at(frame.steadyTime + 1, () => this.#judge());
  }

  health(): { kind: string; score?: number; threshold: number } {
    return { kind: this.#config.model.kind, score: this.#score, threshold: this.#pipeline.threshold };
  }

  stop(): void {
    this.#judge();
    this.#save();
  }

  #judge(): void {
    if (!this.#opener) return;
    const { time, steadyTime } = this.#opener;
    this.#cancelWait?.();
    this.#cancelWait = undefined;
    this.#opener = undefined;

    const wasInAlarm = this.#pipeline.inAlarm;
    this.#pipeline.push(steadyTime, this.#row, this.#gateValue);
    this.#row.fill(Number.NaN);
    this.#gateValue = Number.NaN;
    if (!Number.isNaN(this.#pipeline.score)) this.#score = this.#pipeline.score;
    if (this.#pipeline.inAlarm !== wasInAlarm) this.#report(time);
    if (steadyTime >= this.#saveDue) this.#save();
  }

  #report(time: number): void {
    const { message, blame } = this.#pipeline.explain(this.inputs);
    if (!this.#pipeline.inAlarm) {
      this.#parts.alarms.clear(this.name, time, message);
      return;
    }
    const shown = [...new Set([...blame, ...this.inputs.keys()])].slice(0, MOST_POINTS_IN_EVIDENCE);
    const evidence = {
      score: this.#score,
      threshold: this.#pipeline.threshold,
      blame: blame.map((input) => this.inputs[input].name),
      readings: Object.fromEntries(shown.map((input) => [this.inputs[input].name, this.#recent[input].list()])),
    };
    this.#parts.alarms.raise(this.name, time, { priority: this.#config.priority, message, evidence });
  }

  #save(): void {
    const bytes = this.#parts.states.save(`monitor ${this.name}`, this.#pipeline.save());
    this.#saveDue = this.#parts.clock.steady() + Math.max(LEAST_SAVE_INTERVAL, bytes * SAVE_INTERVAL_PER_BYTE);
  }
}
