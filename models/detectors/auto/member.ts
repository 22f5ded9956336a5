import type { InputLabel } from '../../pipeline/contract.ts';
import type { Diagnosis } from '../detector.ts';

/** One of the checks that `auto` combines. All score 1 at their own limit, so that they can share a threshold. */
export interface Member {
  /** Writes `shares`, NaN where it has nothing to say. `worst` is each input's highest share from the members before. */
  score(values: Float64Array, steps: number, worst: Float64Array): void;
  readonly shares: Float64Array;
  describe(input: number, label: InputLabel): string;
  /** What its alarms mean. Without it, the signal's own course names the fault. */
  diagnose?(input: number): Diagnosis;
}
