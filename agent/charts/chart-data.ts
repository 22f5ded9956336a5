// What a page hands to its charts, as JSON. Times are milliseconds since 1970.

export interface Trace {
  /** The time from each point to the next, the first from 1970: a third of the size of the times themselves. */
  readonly steps: number[];
  /** Null breaks the line. */
  readonly values: (number | null)[];
}

export interface Span {
  readonly from: number;
  readonly to: number;
}

export interface AlarmSpan extends Span {
  /** Indexes of the signals at fault, the most suspect first. */
  readonly blame: readonly number[];
}

export interface ChartData {
  readonly span: Span;
  /** The usual time between readings. */
  readonly interval: number;
  readonly threshold: number;
  readonly score: Trace;
  readonly signals: readonly Trace[];
  readonly alarms: readonly AlarmSpan[];
}
