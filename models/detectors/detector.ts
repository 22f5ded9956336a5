import type { z } from 'zod';
import type { Milliseconds } from '../../foundation/duration.ts';
import type { Fault, InputLabel } from '../pipeline/contract.ts';

/** The inputs over one interval of the model. */
export interface Row {
  readonly time: number;
  /** Intervals since the previous row: 1 as a rule, Infinity after a stop of the machine or a jump of the clock. */
  readonly steps: number;
  /** NaN for a missing input. */
  readonly values: Float64Array;
  /** The same as `values[input]`, and quicker on the rows that `fit` is given, which make `values` on demand. */
  value?(input: number): number;
}

export type RowValues = Pick<Row, 'values' | 'value'>;

export function valueIn(row: RowValues, input: number): number {
  return row.value ? row.value(input) : row.values[input];
}

export interface Diagnosis extends Fault {
  /** How many rows before the latest one the fault began; 0 if left out. */
  readonly rows?: number;
  /** A step so young that it may yet turn out to be a spike. */
  readonly mayBeSpike?: boolean;
}

/** Scores rows, each from earlier ones only. Thresholding and alarming are the pipeline's. */
export interface Detector<State = unknown> {
  /** Larger is stranger, and never negative; NaN if no input can be judged yet. The row is not kept. */
  score(row: Row): number;
  /** Each input's part in the latest score, on the score's scale; NaN for an input that was not judged. */
  readonly shares: Float64Array;
  /** What was wrong with this input in the latest row, as a sentence. */
  describe(input: number, label: InputLabel): string;
  /** Names what `describe` tells of. Without it, every fault is an unusual shape of the process. */
  diagnose?(input: number): Diagnosis;
  /** All that changes from row to row, as plain data. */
  readonly state: State;
}

/** A detector as the pipeline sees it. */
export interface ClearingDetector<State = unknown> extends Detector<State> {
  /** The clearing sentence, where there is more to say than that the input is normal again. */
  describeClearing?(input: number, label: InputLabel): string | undefined;
}

export interface DetectorContext<State = unknown> {
  readonly interval: Milliseconds;
  /** A detector that goes on learning must not learn from what scores above this. */
  readonly threshold: number;
  /** The `state` of an earlier detector of the same model. */
  readonly state?: State;
  /** An alarm stands but its history is lost: judge an input only once it can be told to be well. */
  readonly suspicious?: boolean;
}

/** One run's rows, the labelled ones included. */
export interface LabelledRun {
  readonly rows: readonly Row[];
  /** Non-zero for each row that is labelled abnormal. */
  readonly abnormal: Uint8Array;
}

export interface FitContext {
  readonly inputs: readonly string[];
  readonly interval: Milliseconds;
  readonly seed: number;
  /** True for the fit on the earlier half, which only serves to set the threshold. */
  readonly isTrial?: boolean;
  /** Takes the share of this fit that is done, from 0 to 1. */
  readonly onProgress?: (share: number) => void;
  /** Takes a sentence or two for the user. Only those of the final fit are shown. */
  readonly note?: (text: string) => void;
  /** Present if the runs have labels. It ends where the rows that `fit` is given end. */
  readonly labelled?: readonly LabelledRun[];
}

interface KindBase<Settings, Parameters> {
  readonly name: string;
  /** What users may set, typed as in YAML. */
  readonly settings: z.ZodObject & z.ZodType<Settings>;
  /** What a model file holds for this many inputs. */
  parameters(inputCount: number): z.ZodType<Parameters>;
  /** What a model holds, a sentence or two each. `inputs` are the names. */
  summary?(parameters: Parameters, inputs: readonly string[]): string[];
}

/** A kind that learns what is normal from data. */
export interface LearningKind<Settings = unknown, Parameters = unknown, State = unknown>
  extends KindBase<Settings, Parameters> {
  readonly learns: true;
  /** A short, calm history says little of the future, so only a long one takes the threshold below this. */
  readonly leastThreshold: number;
  /** Its scores are already scaled to `leastThreshold`, which is then a better guess than a tail fitted to a few rows. */
  readonly scalesItself?: boolean;
  /** For a kind that sets its own threshold: it is fitted once, and nothing is held out for calibration. */
  ownThreshold?(parameters: Parameters): number;
  /** An alarm clears after this many judged rows in a row that are not above the threshold, however near it. */
  readonly clearsAfter?: number;
  /** Whether these settings cannot do without labels, which a gateway does not have. */
  needsLabels?(settings: Settings): boolean;
  /** For a kind that finds its inputs by their names: those of these columns that it reads. */
  columnsRead?(columns: readonly string[], settings: Settings): string[];
  /** The fewest rows that `fit` can use. */
  leastRows(settings: Settings, interval: Milliseconds): number;
  fit(rows: readonly Row[], settings: Settings, context: FitContext): Parameters;
  detector(parameters: Parameters, context: DetectorContext<State>): ClearingDetector<State>;
}

/** `marginal` is inside the rule, but too near it to clear an alarm at once; `held` never clears one. */
export type Verdict = 'breach' | 'held' | 'marginal' | 'normal';

/** Judges single readings. */
export interface Rule {
  /** How long a breach must last. */
  readonly delay: Milliseconds;
  /** Above 0 exactly for a breach. */
  score(value: number): number;
  judge(value: number): Verdict;
  /** The reading and how it stands to the rule: `4.31 m, above 4.2 m`. */
  describe(value: number, label: InputLabel): string;
}

/** A kind that is told what is wrong, and needs no data. */
export interface RuleKind<Settings = unknown, Parameters = unknown> extends KindBase<Settings, Parameters> {
  readonly learns: false;
  /** Throws an InputError for settings that do not go together. */
  configure(settings: Settings): Parameters;
  rule(parameters: Parameters): Rule;
}

export type Kind = LearningKind | RuleKind;
