import { formatDuration, HOUR, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { InputError, messageOf } from '../../foundation/errors.ts';
import type { Model } from '../../models/model.ts';
import { decodeModel } from '../../models/model-file.ts';
import type { MonitorParts } from '../monitors/monitor.ts';
import type { MonitorConfig } from '../monitors/section.ts';
import { ALL_TIME } from '../store/readings/frame-reader.ts';
import type { TimeRange } from '../store/readings/stored-frame.ts';
import { describeDrift } from './drift.ts';
import type { Job, Outcome, Trained } from './job.ts';
import { LearntModel } from './learnt-model.ts';
import type { LearningPlan } from './plan.ts';
import type { Trainer } from './trainer.ts';
import { type Watched, WatchedTime } from './watched-time.ts';

const LABELS_ADVICE = 'It learns from labelled faults: make a new model with "picket train --label".';
/** Readings reach the store within a second, and a stretch that was just accepted needs some rows. */
const ACCEPT_DELAY: Milliseconds = 2 * SECOND;
const ACCEPT_ROWS = 10;
const FIRST_RETRY: Milliseconds = 10 * SECOND;
const LONGEST_RETRY: Milliseconds = 6 * HOUR;

export interface LearningHealth {
  /** From 0 to 1, until the monitor has learnt its first model. */
  readonly progress?: number;
  /** What learning is doing or waiting for. */
  readonly detail?: string;
  /** When the model in use was trained on this gateway. */
  readonly trained?: string;
}

const finite = ({ from, to }: TimeRange): TimeRange => ({
  from: Math.max(from, ALL_TIME.from),
  to: Math.min(to, ALL_TIME.to),
});

/** Decides when one monitor trains, and hands it each new model. */
export class Learner {
  readonly #config: MonitorConfig;
  readonly #plan: LearningPlan;
  readonly #parts: MonitorParts & { readonly trainer: Trainer };
  readonly #onModel: (model: Model | undefined) => void;
  readonly #learnt: LearntModel;
  readonly #every: Milliseconds;
  readonly #settings: string;
  /** Towards the first model, or since the latest. */
  readonly #seen: WatchedTime;
  #neededRunning: Milliseconds = 0;
  /** The store has not been asked what it holds since the start. */
  #isUnsurveyed = true;
  #notBefore = -Infinity;
  #run?: { readonly control: AbortController; share?: number };
  #failure?: { readonly reason: string; readonly pause: Milliseconds };
  #isShort = false;
  #hasSaidItWaits = false;
  #isStopped = false;

  constructor(
    config: MonitorConfig,
    plan: LearningPlan,
    parts: MonitorParts & { readonly trainer: Trainer },
    onModel: (model: Model | undefined) => void,
  ) {
    const { name, inputs, when } = config;
    this.#config = config;
    this.#plan = plan;
    this.#parts = parts;
    this.#onModel = onModel;
    this.#learnt = new LearntModel(parts.gateway.dataDir, config, (message) => parts.log.warn(`${name}: ${message}`));
    this.#every = Math.max(...inputs.map((point) => parts.catalog.get(point).every));
    this.#settings = JSON.stringify([plan.falseAlarmsPerMonth, plan.interval, plan.settings]);
    this.#seen = new WatchedTime(this.#every, when !== undefined);
    // The store forgets what nobody has loaded within a week, and the next training may be a month away.
    parts.stretches(config);
    const saved = parts.states.load(`learning ${name}`) as Watched | undefined;
    if (saved && !this.#learnt.isEdited) this.#seen.set(saved);
    if (this.#learnt.isEdited && !this.model) {
      parts.alarms.clear(name, this.#now(), `${name} was edited, so its alarm is closed. The fault may remain`);
    }
  }

  get model(): Model | undefined {
    return this.#learnt.model;
  }

  see(time: number, values: Float64Array, gate: number): void {
    this.#seen.see(time, values, gate);
    if (this.#run || this.#isStopped || time < this.#notBefore || !this.#isDue()) return;
    if (!this.#mustWait()) void this.#train();
    else if (!this.#hasSaidItWaits && !(this.#awaitsFirst() && this.#seen.watched < this.#plan.learn)) {
      this.#hasSaidItWaits = true;
      const message = `${this.#config.name} is due to be trained, but waits while its alarm stands. Mend the fault, or mark the alarm as normal`;
      this.#parts.report('model.waiting', message);
    }
  }

  health(): LearningHealth {
    const { trained } = this.#learnt.baseline;
    const { watched, running } = this.#seen;
    const share = Math.min(
      1,
      watched / this.#plan.learn,
      running < this.#neededRunning ? running / this.#neededRunning : 1,
    );
    return { progress: this.#awaitsFirst() ? share : undefined, detail: this.#detail(), trained };
  }

  relearn(): string {
    const { name } = this.#config;
    if (this.#plan.needsLabels) throw new InputError(`Monitor "${name}" cannot relearn. ${LABELS_ADVICE}`);
    const kept = this.model ? ' The previous model is kept.' : '';
    this.#learnt.startAfter(this.#parts.lastSeq());
    this.#begin();
    this.#parts.alarms.clear(name, this.#now(), `${name} learns a new baseline, so its alarm is closed`);
    return `${name} learns a new baseline, and raises no alarm for the next ${formatDuration(this.#plan.learn)}.${kept}`;
  }

  restore(): string {
    const { name } = this.#config;
    if (!this.#learnt.restore()) throw new InputError(`Monitor "${name}" has no previous model to go back to.`);
    const { trained } = this.#learnt.baseline;
    this.#begin();
    // Or the model that was just turned down would be trained again from the same history.
    this.#notBefore = this.#parts.clock.steady() + this.#plan.learn;
    return `${name} watches with its previous model again${trained ? `, trained ${trained}` : ''}.`;
  }

  acceptAsNormal(): string {
    const { name } = this.#config;
    if (this.#plan.needsLabels) return `${name} keeps its model. ${LABELS_ADVICE}`;
    if (!this.model) return `${name} is still learning, and will take this as normal.`;
    this.#abandon();
    this.#learnt.accept();
    this.#notBefore = this.#parts.clock.steady() + Math.max(ACCEPT_DELAY, ACCEPT_ROWS * this.model.interval);
    const when = this.#learnt.baseline.trained
      ? 'shortly'
      : `once ${formatDuration(this.#plan.learn)} of readings are stored`;
    return `${name} will be trained again ${when}, taking this as normal.`;
  }

  save(): void {
    const { watched, running } = this.#seen;
    this.#parts.states.save(`learning ${this.#config.name}`, { watched, running });
  }

  stop(): Promise<void> {
    this.#isStopped = true;
    this.#abandon();
    return this.#learnt.settled();
  }

  #now(): number {
    return this.#parts.clock.wall(this.#parts.clock.steady());
  }

  #awaitsFirst(): boolean {
    const { source } = this.#learnt.baseline;
    return source === 'none' || (source === 'given' && this.#plan.learnsAtOnce);
  }

  #isDue(): boolean {
    const { watched, running } = this.#seen;
    const { learn, retrain } = this.#plan;
    if (this.#awaitsFirst()) return this.#isUnsurveyed || (watched >= learn && running >= this.#neededRunning);
    const { settings = this.#settings } = this.#learnt.baseline;
    return this.#learnt.isAccepting || settings !== this.#settings || (retrain !== false && watched >= retrain);
  }

  /** A fault that stands may have begun long before its alarm, so it cannot simply be left out. */
  #mustWait(): boolean {
    return this.model !== undefined && !this.#learnt.isAccepting && this.#parts.alarms.stands(this.#config.name);
  }

  #detail(): string | undefined {
    const { watched, running } = this.#seen;
    const { learn } = this.#plan;
    if (this.#run?.share) return `training, ${Math.floor(100 * this.#run.share)}% done`;
    if (this.#failure) return `training failed, and will be tried again: ${this.#failure.reason}`;
    if (this.#isDue() && this.#mustWait()) return 'training waits until the alarm clears or is marked as normal';
    if (!this.#awaitsFirst()) {
      if (this.#isShort) return `training waits until ${formatDuration(learn)} of usable readings are stored`;
      return this.#isDue() ? 'training' : undefined;
    }
    if (this.#parts.alarms.stands(this.#config.name)) return 'learns nothing while its alarm stands';
    if (watched < learn) return `${formatDuration(learn - watched)} of readings still to watch`;
    if (running >= this.#neededRunning) return 'training';
    const left = formatDuration(this.#neededRunning - running);
    return this.#config.when ? `waits for the machine to run for another ${left}` : `needs another ${left} of readings`;
  }

  #job(): Job {
    const { kind, inputs, when } = this.#config;
    const { excluded, normal } = this.#parts.stretches(this.#config);
    return {
      dataDir: this.#parts.gateway.dataDir,
      kind,
      inputs: inputs.map((name) => ({ name, unit: this.#parts.catalog.get(name).unit })),
      gate: when,
      every: this.#every,
      plan: this.#plan,
      // A database that was replaced numbers its frames afresh.
      afterSeq: this.#learnt.baseline.afterSeq <= this.#parts.lastSeq() ? this.#learnt.baseline.afterSeq : 0,
      now: this.#now(),
      excluded: excluded.map(finite),
      normal: normal.map(finite),
    };
  }

  async #train(): Promise<void> {
    const run = { control: new AbortController(), share: 0 };
    const { signal } = run.control;
    this.#run = run;
    try {
      const onProgress = (share: number): void => {
        run.share = share;
      };
      const outcome = await this.#parts.trainer.run({ job: () => this.#job(), onProgress, signal });
      if (!signal.aborted) this.#take(outcome);
    } catch (error) {
      if (!signal.aborted) this.#fail(messageOf(error));
    }
    if (this.#run === run) this.#run = undefined;
  }

  #take(outcome: Outcome): void {
    if ('model' in outcome) {
      // An alarm may have been raised meanwhile.
      if (!this.#mustWait()) this.#adopt(outcome);
      return;
    }
    // Nothing is learnt while an alarm stands, and only a model could clear it.
    if (!this.model) {
      const { name } = this.#config;
      this.#parts.alarms.clear(name, this.#now(), `${name} has no model, so its alarm is closed. The fault may remain`);
    }
    if (this.#awaitsFirst()) this.#seen.set(outcome.stored);
    this.#neededRunning = outcome.neededRunning;
    this.#isUnsurveyed = false;
    this.#isShort = true;
    this.#failure = undefined;
    this.#notBefore = this.#parts.clock.steady() + Math.max(SECOND, Math.min(HOUR, this.#plan.learn / 20));
  }

  #adopt({ model: text, watched, levels, notes }: Trained): void {
    const { name } = this.#config;
    const model = decodeModel(Buffer.from(text), 'Its model');
    const first = this.#learnt.baseline.levels;
    this.#learnt.adopt(model, { trained: new Date(this.#now()).toISOString(), settings: this.#settings, levels });
    this.#begin();
    const drift = first ? [describeDrift(first, levels, this.#job().inputs)] : [];
    const opening = `${name} has learnt a model from ${formatDuration(watched)} of readings.`;
    this.#parts.report('model.trained', [opening, ...drift, ...notes].join(' '));
  }

  #fail(reason: string): void {
    const state = this.model ? 'keeps its model' : 'is not watching';
    const message = `Training failed for ${this.#config.name}, which ${state} and will try again: ${reason}`;
    if (!this.#failure) this.#parts.report('model.failed', message);
    const pause = this.#failure ? Math.min(LONGEST_RETRY, 4 * this.#failure.pause) : FIRST_RETRY;
    this.#failure = { reason, pause };
    this.#notBefore = this.#parts.clock.steady() + pause;
  }

  #abandon(): void {
    this.#run?.control.abort();
    this.#run = undefined;
  }

  /** Starts counting afresh, after the model has changed. */
  #begin(): void {
    this.#abandon();
    this.#seen.set({ watched: 0, running: 0 });
    this.#notBefore = -Infinity;
    this.#failure = undefined;
    this.#isUnsurveyed = this.#isShort = this.#hasSaidItWaits = false;
    this.save();
    this.#onModel(this.model);
  }
}
