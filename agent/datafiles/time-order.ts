import { FileProblem } from './sheet.ts';

export interface TimedColumns {
  readonly times: Float64Array;
  readonly values: readonly Float64Array[];
}

/** Beyond this share of rows, disagreeing repeats are how the file is built, and keeping one of each would lose it. */
const MOST_CONFLICTS = 0.2;

/** Sorts rows by time and makes one row of those that share a time. Where they disagree, the later row is kept. */
export function putInTimeOrder({ times, values }: TimedColumns, notes: string[]): TimedColumns {
  if (times.every((time, row) => row === 0 || time > times[row - 1])) return { times, values };
  const order = new Uint32Array(times.length).map((_, row) => row);
  if (times.some((time, row) => row > 0 && time < times[row - 1])) {
    order.sort((one, other) => times[one] - times[other] || one - other);
    notes.push('Rows were not in time order, and have been sorted.');
  }

  const distinct = new Float64Array(times.length);
  const slots = new Uint32Array(times.length);
  let length = 0;
  for (const row of order) {
    if (length === 0 || times[row] !== distinct[length - 1]) distinct[length++] = times[row];
    slots[row] = length - 1;
  }

  const conflicting = new Uint8Array(times.length);
  const merged = values.map((column) => {
    const result = new Float64Array(length).fill(Number.NaN);
    for (let row = 0; row < column.length; row++) {
      if (Number.isNaN(column[row])) continue;
      const earlier = result[slots[row]];
      if (!Number.isNaN(earlier) && earlier !== column[row]) conflicting[row] = 1;
      result[slots[row]] = column[row];
    }
    return result;
  });
  reportConflicts(times, conflicting, notes);
  return { times: distinct.subarray(0, length), values: merged };
}

function reportConflicts(times: Float64Array, conflicting: Uint8Array, notes: string[]): void {
  const count = conflicting.reduce((sum, flag) => sum + flag, 0);
  if (count === 0) return;
  const first = new Date(times[conflicting.indexOf(1)]).toISOString();
  const finding = `${count} of ${times.length} rows repeat a time with other values, first at ${first}`;
  if (count > 2 && count > MOST_CONFLICTS * times.length) {
    throw new FileProblem(
      `${finding}. If the times have lost their seconds, give the time between rows with --interval. If rows belong to different tags or machines, name the column that tells them apart with --tag.`,
    );
  }
  notes.push(`${finding}; the later row is kept. If the clocks went back then, give --timezone.`);
}
