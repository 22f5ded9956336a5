import type { Milliseconds } from '../foundation/duration.ts';

export interface ModelGate {
  /** The point that is non-zero while the machine runs. */
  readonly column: string;
  /** How long after each start the readings are not judged. */
  readonly blank: Milliseconds;
}

/** All that a pipeline needs to judge readings. Plain data: it holds no code. */
export interface Model {
  readonly kind: string;
  /** Names of the inputs, in the order that a pipeline takes them. */
  readonly inputs: readonly string[];
  /** Time from one row to the next. */
  readonly interval: Milliseconds;
  readonly gate?: ModelGate;
  /** A score above this is abnormal. */
  readonly threshold: number;
  /** What the kind has learnt or been told, in the shape of its `parameters` schema. */
  readonly parameters: unknown;
}
