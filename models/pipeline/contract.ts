/** How a monitor's input is called in an alarm's sentence. */
export interface InputLabel {
  readonly name: string;
  readonly unit?: string;
  /** What its values are called, by value. */
  readonly states?: Readonly<Record<string, string>>;
}

/** What kind of fault it is, and whether to send an instrument technician or a fitter. */
export interface Fault {
  readonly name: 'dropout' | 'frozen' | 'spike' | 'step' | 'runaway' | 'unusual shape';
  readonly origin: 'sensor' | 'process';
}

export interface Explanation {
  /** Of the input most at fault; rules give none. A young step may prove a spike: the name at clearing is final. */
  readonly fault?: Fault;
  /** A sentence that an operator can act on, with values and units. */
  readonly message: string;
  /** Indexes of the inputs at fault, the most suspect first. */
  readonly blame: readonly number[];
}

/** Readings in, alarm state out: the one path for train, detect and run. */
export interface Pipeline {
  /**
   * Takes the inputs as seen at `time`. NaN means "nothing seen of this input now", whether its poll failed or the
   * row belongs to another device, because an export cannot tell the two apart. `gate` is the machine's state in the
   * same way: non-zero running, 0 stopped, NaN nothing seen; it is ignored by a model that has no gate.
   * The arrays are not kept. `inAlarm` changes at most once for each call.
   */
  push(time: number, values: ArrayLike<number>, gate: number): void;
  readonly inAlarm: boolean;
  /** How many rows of the model before the latest raise its fault had begun, such as a flat line's; 0 if unknown. */
  readonly faultyRows: number;
  /** The score made by the latest push, or NaN if it made none. */
  readonly score: number;
  /** Each input's part in the latest score made, on the score's scale; NaN if it was not judged. Copy it to keep it. */
  readonly shares: Float64Array;
  readonly threshold: number;
  /** Why the alarm has just been raised or cleared. */
  explain(inputs: readonly InputLabel[]): Explanation;
  /** Plain data (objects, arrays, typed arrays, numbers) from which a pipeline of the same model carries on. */
  save(): unknown;
}

export interface PipelineStart {
  /** An alarm that stood before a restart. Only good readings can clear it. Overrides what `saved` says. */
  readonly inAlarm?: boolean;
  /** From `save()`. Ignored if another model or an incompatible version made it. */
  readonly saved?: unknown;
}
