/** Rows over which the rate of change is measured. */
export const RATE_ROWS = 6;
/** Rows over which the spread is measured. */
export const SPREAD_ROWS = 24;

/** How a signal has just moved. Sizes are in its own unit. */
export interface Motion {
  /** The latest readings, newest last, and the intervals that led up to each. */
  readonly values: number[];
  readonly steps: number[];
  /** Change for each interval since the previous reading. */
  jump: number;
  /** Change over `RATE_ROWS` intervals. */
  drift: number;
  /** Readings in a row that equal the one before. */
  repeats: number;
  /** Mean change from row to row, less the two largest, which a spike makes. NaN until enough rows follow on. */
  spread: number;
}

export function newMotion(): Motion {
  return { values: [], steps: [], jump: 0, drift: 0, repeats: 0, spread: NaN };
}

function spreadOf({ values, steps }: Motion): number {
  let total = 0;
  let count = 0;
  let largest = 0;
  let second = 0;
  for (let row = 1; row < values.length; row++) {
    if (steps[row] !== 1) continue;
    const change = Math.abs(values[row] - values[row - 1]);
    // Summing only what drops out of the top two keeps a wild reading from rounding the rest away.
    if (change <= second) {
      total += change;
    } else {
      total += second;
      second = Math.min(change, largest);
      if (change > largest) largest = change;
    }
    count++;
  }
  return count >= 0.75 * SPREAD_ROWS ? total / (count - 2) : NaN;
}

/** Changes are taken for each interval that has passed, so that a gap or slower data never looks like a fast move. */
export function move(motion: Motion, value: number, elapsed: number): void {
  const { values, steps } = motion;
  steps.push(elapsed);
  if (values.push(value) > SPREAD_ROWS + 1) {
    values.shift();
    steps.shift();
  }
  const last = values.length - 1;
  const previous = values[Math.max(0, last - 1)];
  motion.jump = Math.abs(value - previous) / elapsed;
  motion.repeats = last > 0 && value === previous ? motion.repeats + 1 : 0;
  const origin = Math.max(0, last - RATE_ROWS);
  let span = 0;
  for (let row = origin + 1; row <= last; row++) span += steps[row];
  // The median of three, or a spike would come back as a drift when it reaches the far end of the stretch.
  const before = values[Math.max(0, origin - 1)];
  const from = values[origin];
  const after = values[Math.min(last, origin + 1)];
  const start = Math.max(Math.min(before, from), Math.min(Math.max(before, from), after));
  motion.drift = Math.abs(value - start) * Math.min(1, RATE_ROWS / span);
  motion.spread = spreadOf(motion);
}

/** Noise turns in two rows of three; a process, however fast, seldom does. */
export function isJittery({ values }: Motion): boolean {
  let turns = 0;
  for (let row = 2; row < values.length; row++) {
    if ((values[row] - values[row - 1]) * (values[row - 1] - values[row - 2]) < 0) turns++;
  }
  return turns > values.length / 3;
}
