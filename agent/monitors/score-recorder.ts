import { type Milliseconds, SECOND } from '../../foundation/duration.ts';
import type { Model } from '../../models/model.ts';
import { type StateKeeper, TRACE_PREFIX } from '../store/saved-states.ts';
import { PeakScores, type Peaks } from './peak-scores.ts';

/** With 200 slots, the lead-up covers a quarter to half an hour, or two to four voting windows if that is more. */
const LONGEST_STEP: Milliseconds = 10 * SECOND;
const STEPS_IN_A_VOTE = 50;
const SCORES_AFTER_CLEARING = 100;

/** A monitor's scores up to an alarm and since, in wall time as it was at the raise. */
export interface ScoreRecord {
  readonly raised: number;
  readonly threshold: number;
  readonly before: Peaks;
  readonly after: Peaks;
}

const stateName = (monitor: string, raised: number): string => `${TRACE_PREFIX}${monitor} ${Math.trunc(raised)}`;

export function savedScores(states: StateKeeper, monitor: string, raised: number): ScoreRecord | undefined {
  return states.load(stateName(monitor, raised)) as ScoreRecord | undefined;
}

/** Remembers one monitor's recent scores, and saves those around each of its alarms. */
export class ScoreRecorder {
  readonly #monitor: string;
  readonly #states: StateKeeper;
  /** In steady time, so that a step of the clock does not tear it. */
  readonly #recent = new PeakScores();
  readonly #after = new PeakScores();
  #record?: Omit<ScoreRecord, 'after'>;
  /** From steady time to the record's time. */
  #shift?: number;
  #scoresLeft = Infinity;
  #isSaved = true;

  constructor(monitor: string, states: StateKeeper, isInAlarm: boolean) {
    this.#monitor = monitor;
    this.#states = states;
    const record = isInAlarm ? savedScores(states, monitor, states.load(`raised ${monitor}`) as number) : undefined;
    this.#record = record;
    this.#after.reset(record?.after);
  }

  /** Scores of different models are not on one scale, so a record ends with its model. */
  use({ interval, vote, threshold }: Model): void {
    if (this.#record?.threshold !== threshold) this.#finish();
    this.#recent.reset();
    this.#recent.interval = this.#after.interval = interval;
    this.#recent.longestStep = Math.max(LONGEST_STEP, (vote?.window ?? 0) / STEPS_IN_A_VOTE);
  }

  add(steadyTime: number, time: number, score: number): void {
    this.#recent.add(steadyTime, score);
    if (!this.#record) return;
    this.#shift ??= time - steadyTime;
    this.#after.add(steadyTime + this.#shift, score);
    this.#isSaved = false;
    if (--this.#scoresLeft <= 0) this.#finish();
  }

  raise(steadyTime: number, raised: number, threshold: number): void {
    this.#finish();
    this.#shift = raised - steadyTime;
    this.#record = { raised, threshold, before: this.#recent.list(this.#shift) };
    this.#after.reset();
    this.#scoresLeft = Infinity;
    this.#isSaved = false;
    this.#states.save(`raised ${this.#monitor}`, raised);
    this.save();
  }

  clear(): void {
    this.#scoresLeft = SCORES_AFTER_CLEARING;
  }

  /** The record of that alarm, if it is still being added to. */
  running(raised: number): ScoreRecord | undefined {
    const record = this.#record;
    return record && Math.trunc(record.raised) === Math.trunc(raised)
      ? { ...record, after: this.#after.list() }
      : undefined;
  }

  save(): void {
    const raised = this.#record?.raised;
    if (raised !== undefined && !this.#isSaved)
      this.#states.save(stateName(this.#monitor, raised), this.running(raised));
    this.#isSaved = true;
  }

  #finish(): void {
    this.save();
    this.#record = undefined;
  }
}
