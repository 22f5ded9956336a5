/** Timed readings, a column for each point. */
export interface Table {
  readonly columns: readonly string[];
  /** Milliseconds since 1970, rising. */
  readonly times: Float64Array;
  /** One array for each column; NaN is a missing value. */
  readonly values: readonly Float64Array[];
}
