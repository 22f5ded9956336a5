import type { Milliseconds } from '../../foundation/duration.ts';
import type { LabelledRun, Row } from '../detectors/detector.ts';
import type { ModelGate } from '../model.ts';
import { countOf, mean, quantile, sortedFinite } from '../statistics.ts';
import type { Table } from '../table.ts';
import { Gate } from './gate.ts';
import { Resampler } from './resampler.ts';

const BLOCK_ROWS = 1024;

/** One unbroken recording. The arrays have an entry for each row of the table. */
export interface TrainingRun {
  readonly table: Table;
  /** Non-zero where a row is known to be abnormal, and so is left out. */
  readonly abnormal?: Uint8Array;
  /** The machine's state: non-zero running, 0 stopped, NaN not seen. */
  readonly gate?: Float64Array;
}

/** The usual time between a column's readings; NaN if it has fewer than two. */
function intervalOfColumn(runs: readonly TrainingRun[], column: number): Milliseconds {
  const pauses = new Float64Array(runs.reduce((sum, { table }) => sum + table.times.length, 0));
  let count = 0;
  for (const { table } of runs) {
    let seenAt = NaN;
    for (let row = 0; row < table.times.length; row++) {
      if (!Number.isFinite(table.values[column][row])) continue;
      if (table.times[row] > seenAt) pauses[count++] = table.times[row] - seenAt;
      seenAt = table.times[row];
    }
  }
  const sorted = pauses.subarray(0, count).sort();
  const median = sorted[sorted.length >> 1];
  // The mean of the pauses near the median cancels jitter and leaves out gaps.
  const first = sorted.findIndex((pause) => pause > 0.5 * median);
  const last = sorted.findLastIndex((pause) => pause < 1.5 * median);
  return mean(sorted.subarray(first, last + 1));
}

/** The slowest column's interval. Columns of different devices fill different rows, so each is measured alone. */
export function intervalOf(runs: readonly TrainingRun[]): Milliseconds {
  const columns = [...runs[0].table.columns.keys()];
  const isFull = columns.map((column) =>
    runs.every(({ table }) => countOf(table.values[column], Number.isFinite) === table.times.length),
  );
  // One column without holes stands for all such.
  const distinct = columns.filter((column) => !isFull[column] || column === isFull.indexOf(true));
  const intervals = distinct.map((column) => intervalOfColumn(runs, column));
  return Math.max(1, Math.round(quantile(sortedFinite(intervals), 1)));
}

/** A row's time, steps and values lie in turn in a shared block: a typed array for each would take five times the memory. */
class StoredRow implements Row {
  private readonly block: Float64Array;
  private readonly start: number;
  private readonly end: number;

  constructor(row: Row, block: Float64Array, start: number) {
    this.block = block;
    this.start = start;
    this.end = start + 2 + row.values.length;
    block[start] = row.time;
    block[start + 1] = row.steps;
    block.set(row.values, start + 2);
  }

  get time(): number {
    return this.block[this.start];
  }

  get steps(): number {
    return this.block[this.start + 1];
  }

  get values(): Float64Array {
    return this.block.subarray(this.start + 2, this.end);
  }

  value(input: number): number {
    return this.block[this.start + 2 + input];
  }
}

/** The rows that a pipeline would score, less the abnormal ones. */
export function rowsOf(run: TrainingRun, interval: Milliseconds, gateSettings?: ModelGate): Row[] {
  const { times, values } = run.table;
  const gate = new Gate(run.gate && gateSettings);
  const resampler = new Resampler(values.length, interval);
  const readings = new Float64Array(values.length);
  const rows: Row[] = [];
  const width = 2 + values.length;
  let block = new Float64Array(0);
  for (let index = 0; index < times.length; index++) {
    const time = times[index];
    for (let column = 0; column < values.length; column++) readings[column] = values[column][index];
    if (gate.stops(time, run.gate?.[index] ?? NaN) || run.abnormal?.[index]) resampler.interrupt();
    if (run.abnormal?.[index] || !gate.admits(time, readings)) continue;
    const row = resampler.take(time, readings);
    if (!row) continue;
    const place = rows.length % BLOCK_ROWS;
    if (place === 0) block = new Float64Array(BLOCK_ROWS * width);
    rows.push(new StoredRow(row, block, place * width));
  }
  return rows;
}

/** All the rows that a pipeline would score. One is abnormal if a reading since the row before it is. */
export function labelledRowsOf(run: TrainingRun, interval: Milliseconds, gateSettings?: ModelGate): LabelledRun {
  const { times } = run.table;
  const rows = rowsOf({ ...run, abnormal: undefined }, interval, gateSettings);
  const abnormal = new Uint8Array(rows.length);
  let reading = 0;
  rows.forEach(({ time }, row) => {
    for (; reading < times.length && times[reading] <= time; reading++) {
      if (run.abnormal?.[reading] && time - times[reading] < interval) abnormal[row] = 1;
    }
  });
  return { rows, abnormal };
}
