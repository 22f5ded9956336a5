import type { Milliseconds } from '../foundation/duration.ts';

export interface ModelGate {
  /** The point that is non-zero while the machine runs. */
  readonly column: string;
  /** How long after each start the readings are not judged. */
  readonly blank: Milliseconds;
}

/** Sliding-window voting on the detector's verdicts. */
export interface ModelVote {
  readonly window: Milliseconds;
  /** Time from one verdict to the next. */
  readonly step: Milliseconds;
  /** The share of a window's verdicts that must be abnormal. */
  readonly tau: number;
}

/** What an input looked like in training, in its own unit. */
export interface InputNormal {
  readonly median: number;
  /** A standard deviation, from the quartiles. 0 for an input that mostly holds one value. */
  readonly spread: number;
  /** The 1st and 99th percentiles. */
  readonly low: number;
  readonly high: number;
}

/** What a model was learnt from. */
export interface TrainingRecord {
  readonly rows: number;
  /** Milliseconds since 1970. */
  readonly firstTime: number;
  readonly lastTime: number;
  /** As asked for. */
  readonly falseAlarmsPerMonth: number;
  /** The rate that the threshold is set for: the one asked for, or a higher one if the history is too short. */
  readonly supportedFalseAlarmsPerMonth: number;
  /** One for each input. */
  readonly normals: readonly InputNormal[];
}

/** All that a pipeline needs to judge readings. Plain data: it holds no code. */
export interface Model {
  readonly kind: string;
  /** Names of the inputs, in the order that a pipeline takes them. */
  readonly inputs: readonly string[];
  /** Time from one row to the next. */
  readonly interval: Milliseconds;
  readonly gate?: ModelGate;
  readonly vote?: ModelVote;
  /** A score above this is abnormal. */
  readonly threshold: number;
  /** Absent for a kind that needs no data. */
  readonly training?: TrainingRecord;
  /** What the kind has learnt or been told, in the shape of its `parameters` schema. */
  readonly parameters: unknown;
}
