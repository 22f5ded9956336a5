import type { Milliseconds } from '../../foundation/duration.ts';
import type { TimeRange } from '../store/readings/stored-frame.ts';
import type { Level } from './drift.ts';
import type { LearningPlan } from './plan.ts';
import type { Watched } from './watched-time.ts';

export interface Stretches {
  /** Maintenance and alarms: never learnt from. */
  readonly excluded: TimeRange[];
  /** Alarms that an operator marked as normal. */
  readonly normal: TimeRange[];
}

/** What the agent asks of a training process. It travels as JSON. */
export interface Job extends Stretches {
  readonly dataDir: string;
  readonly kind: string;
  readonly inputs: readonly { readonly name: string; readonly unit?: string }[];
  readonly gate?: string;
  /** The slowest input's interval. */
  readonly every: Milliseconds;
  readonly plan: LearningPlan;
  /** Frames up to this one belong to an earlier baseline. */
  readonly afterSeq: number;
  readonly now: number;
}

export interface Trained {
  /** The text of a model file. */
  readonly model: string;
  /** How much history it was trained on. */
  readonly watched: Milliseconds;
  /** Of each input, over the latest `learn`. */
  readonly levels: Level[];
  readonly notes: string[];
}

/** The store does not hold enough yet. */
export interface Shortfall {
  readonly stored: Watched;
  readonly neededRunning: Milliseconds;
}

export type Outcome = Trained | Shortfall;

/** A line of the process's output. The last one has the outcome. */
export interface Message {
  readonly share?: number;
  readonly outcome?: Outcome;
}
