import type { Frame } from '../../drivers/frame.ts';
import { MINUTE, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import type { Log } from '../../foundation/log.ts';
import type { Model } from '../../models/model.ts';
import type { Fault, Pipeline } from '../../models/pipeline/contract.ts';
import { createPipeline } from '../../models/pipeline/pipeline.ts';
import type { Alarms } from '../alarms/alarms.ts';
import type { Cancel, Clock } from '../clock.ts';
import type { GatewayConfig } from '../config/gateway.ts';
import type { Stretches } from '../learning/job.ts';
import { Learner } from '../learning/learner.ts';
import type { Trainer } from '../learning/trainer.ts';
import { feedOf, type PointAddress, type PointCatalog } from '../polling/point-catalog.ts';
import { type StateKeeper, saveDelay } from '../store/saved-states.ts';
import type { MonitorHealth } from './monitors.ts';
import { RecentReadings } from './recent-readings.ts';
import { ScoreRecorder } from './score-recorder.ts';
import type { MonitorConfig } from './section.ts';
import { Sight } from './sight.ts';
import type { Watcher } from './watcher.ts';

const LEAST_SAVE_INTERVAL: Milliseconds = 5 * MINUTE;
/** A score is shown for this many intervals, and is missing after that. */
const SCORE_INTERVALS = 3;
const MOST_POINTS_IN_EVIDENCE = 8;

export interface MonitorParts {
  readonly catalog: PointCatalog;
  readonly alarms: Alarms;
  readonly states: StateKeeper;
  readonly clock: Clock;
  readonly gateway: GatewayConfig;
  readonly log: Log;
  /** Journals an event. */
  report(type: string, message: string): void;
  /** In wall time. */
  stretches(monitor: MonitorConfig): Stretches;
  /** The last frame given to the store. A new baseline starts after it, whatever the clock does. */
  lastSeq(): number;
  /** Whether a storm at a wet well explains unusual readings of these points. */
  isWeather?(points: readonly string[], fault?: Fault, blamed?: readonly string[]): boolean;
}

/** Feeds a pipeline from frames, and tells the alarms when its verdict changes. */
export class Monitor implements Watcher {
  readonly name: string;
  readonly feeds: readonly string[];
  readonly inputs: readonly PointAddress[];
  /** Absent for a rule. */
  readonly learner?: Learner;
  /** Absent for a rule. */
  readonly scores?: ScoreRecorder;
  readonly #config: MonitorConfig;
  readonly #parts: MonitorParts;
  readonly #gate?: PointAddress;
  readonly #recent: readonly RecentReadings[];
  readonly #sight: Sight;
  readonly #row: Float64Array;
  /** Both are absent until a model has been learnt. */
  #model?: Model;
  #pipeline?: Pipeline;
  #gateValue = Number.NaN;
  /** The frame that opened the row being gathered. */
  #opener?: Frame;
  #cancelWait?: Cancel;
  #saveDue: number;
  #score?: number;
  #scoredAt = -Infinity;
  /** What the latest alarm was raised for. */
  #finding?: { fault?: Fault; blamed: string[] };

  constructor(config: MonitorConfig, parts: MonitorParts & { readonly trainer: Trainer }) {
    this.name = config.name;
    this.#config = config;
    this.#parts = parts;
    this.inputs = config.inputs.map((point) => parts.catalog.get(point));
    this.#gate = config.when ? parts.catalog.get(config.when) : undefined;
    this.feeds = [...new Set([...this.inputs, this.#gate].flatMap((address) => address?.feed ?? []))];
    this.#recent = this.inputs.map(() => new RecentReadings());
    this.#sight = new Sight(this.inputs, this.#gate);
    this.#row = new Float64Array(this.inputs.length).fill(Number.NaN);
    this.#saveDue = parts.clock.steady() + LEAST_SAVE_INTERVAL;
    if (!config.isRule) this.scores = new ScoreRecorder(this.name, parts.states, parts.alarms.stands(this.name));
    this.learner = config.learning && new Learner(config, config.learning, parts, (model) => this.#use(model));
    this.#use(this.learner ? this.learner.model : config.model, parts.states.load(`monitor ${this.name}`));
  }

  /** Frames of one millisecond make one row, as they do in an export, so that a replay gives the same alarms. */
  see(frame: Frame): void {
    this.#sight.see(frame);
    if (this.#opener && this.#opener.time !== frame.time) this.#judge();
    for (let input = 0; input < this.inputs.length; input++) {
      const { feed, index } = this.inputs[input];
      if (feed !== feedOf(frame) || Number.isNaN(frame.values[index])) continue;
      this.#row[input] = frame.values[index];
      this.#recent[input].add(frame.time, frame.values[index]);
    }
    if (this.#gate?.feed === feedOf(frame)) this.#gateValue = frame.values[this.#gate.index];

    this.#opener ??= frame;
    if (this.feeds.length === 1) this.#judge();
    else this.#cancelWait ??= this.#parts.clock.at(frame.steadyTime + 1, () => this.#judge());
  }

  get model(): Model | undefined {
    return this.#model;
  }

  health(): Omit<MonitorHealth, 'name' | 'state'> {
    const { kind, learning, asset } = this.#config;
    const { alarms, clock } = this.#parts;
    const interval = this.#model?.interval ?? 0;
    const lifetime = SCORE_INTERVALS * Math.max(interval, SECOND, ...this.inputs.map(({ every }) => every));
    const isFresh = clock.steady() - this.#scoredAt <= lifetime;
    const isBlind = this.#sight.isBlind(!isFresh && this.#model !== undefined && !alarms.isInMaintenance(asset));
    const now = clock.wall(clock.steady());
    const isMarked =
      learning && alarms.stands(this.name) && this.#parts.stretches(this.#config).normal.some(({ to }) => to > now);
    return {
      kind,
      score: isFresh && !isBlind ? this.#score : undefined,
      threshold: this.#model?.threshold,
      blind: isBlind || undefined,
      canRelearn: (learning && !learning.needsLabels) || undefined,
      markedNormal: isMarked || undefined,
    };
  }

  stop(): void {
    this.#judge();
    this.#save();
  }

  /** A standing alarm carries over: only readings that the new model finds normal can clear it. */
  #use(model: Model | undefined, saved?: unknown): void {
    this.#model = model;
    this.#pipeline = model && createPipeline(model, { inAlarm: this.#parts.alarms.stands(this.name), saved });
    this.#score = undefined;
    if (model) this.scores?.use(model);
  }

  #judge(): void {
    if (!this.#opener) return;
    const { time, steadyTime } = this.#opener;
    this.#cancelWait?.();
    this.#cancelWait = undefined;
    this.#opener = undefined;

    // Detectors adapt as they score, so they must not see a machine that is being worked on.
    if (this.#config.isRule || !this.#parts.alarms.isInMaintenance(this.#config.asset)) {
      if (this.#pipeline) this.#push(this.#pipeline, time, steadyTime);
      this.learner?.see(steadyTime, this.#row, this.#gateValue);
    }
    this.#row.fill(Number.NaN);
    this.#gateValue = Number.NaN;
    if (steadyTime >= this.#saveDue) this.#save();
  }

  #push(pipeline: Pipeline, time: number, steadyTime: number): void {
    const wasInAlarm = pipeline.inAlarm;
    pipeline.push(steadyTime, this.#row, this.#gateValue);
    if (!Number.isNaN(pipeline.score)) {
      this.#score = pipeline.score;
      this.#scoredAt = steadyTime;
      this.scores?.add(steadyTime, time, pipeline.score);
    }
    if (pipeline.inAlarm && !wasInAlarm) this.scores?.raise(steadyTime, time, pipeline.threshold);
    if (wasInAlarm && !pipeline.inAlarm) this.scores?.clear();
    if (pipeline.inAlarm !== wasInAlarm) this.#report(pipeline, time);
    else if (wasInAlarm && !this.#isWeather()) this.#parts.alarms.outlastWeather(this.name);
  }

  #isWeather(): boolean | undefined {
    return this.#parts.isWeather?.(this.#config.inputs, this.#finding?.fault, this.#finding?.blamed);
  }

  #report(pipeline: Pipeline, time: number): void {
    const { message, blame, fault } = pipeline.explain(this.inputs);
    if (!pipeline.inAlarm) {
      this.#parts.alarms.clear(this.name, time, message);
      return;
    }
    const shown = [...new Set([...blame, ...this.inputs.keys()])].slice(0, MOST_POINTS_IN_EVIDENCE);
    const lead = pipeline.faultyRows * (this.#model?.interval ?? 0);
    const evidence = {
      fault: fault?.name,
      origin: fault?.origin,
      began: lead > 0 ? new Date(time - lead).toISOString() : undefined,
      score: this.#score,
      threshold: pipeline.threshold,
      blame: blame.map((input) => this.inputs[input].name),
      readings: Object.fromEntries(shown.map((input) => [this.inputs[input].name, this.#recent[input].list()])),
    };
    const { priority, asset, shadow, isRule } = this.#config;
    this.#finding = { fault, blamed: evidence.blame };
    const isWeather = this.#isWeather();
    this.#parts.alarms.raise(this.name, time, { priority, message, evidence, asset, shadow, isRule, isWeather });
  }

  #save(): void {
    this.learner?.save();
    this.scores?.save();
    const bytes = this.#parts.states.save(`monitor ${this.name}`, this.#pipeline?.save());
    this.#saveDue = this.#parts.clock.steady() + saveDelay(bytes, LEAST_SAVE_INTERVAL);
  }
}
