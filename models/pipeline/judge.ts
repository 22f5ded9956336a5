import type { Explanation, InputLabel } from './contract.ts';

/** The part of a pipeline behind its gate: it turns readings into an alarm state. */
export interface Judge {
  /** Takes readings of which at least one is good, and returns the score made, or NaN. */
  take(time: number, values: ArrayLike<number>): number;
  /** The machine has stopped: what comes next does not follow on from what came before. */
  interrupt(): void;
  readonly inAlarm: boolean;
  readonly faultyRows?: number;
  /** Each input's part in the latest score made. */
  readonly shares: Float64Array;
  /** Overrides the alarm state. An alarm of unknown cause is blamed on every input. */
  force(inAlarm: boolean): void;
  explain(inputs: readonly InputLabel[]): Explanation;
  /** Plain data, still in use: copy it to keep it. */
  readonly state: unknown;
}
