import type { Milliseconds } from '../../foundation/duration.ts';
import type { Row } from '../detectors/detector.ts';
import type { ModelGate } from '../model.ts';
import { mean, quantile, sortedFinite } from '../statistics.ts';
import type { Table } from '../table.ts';
import { Gate } from './gate.ts';
import { Resampler } from './resampler.ts';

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
  const pauses: number[] = [];
  for (const { table } of runs) {
    const seenAt = table.times.filter((_, row) => Number.isFinite(table.values[column][row]));
    for (let row = 1; row < seenAt.length; row++) {
      if (seenAt[row] > seenAt[row - 1]) pauses.push(seenAt[row] - seenAt[row - 1]);
    }
  }
  const sorted = sortedFinite(pauses);
  const median = sorted[sorted.length >> 1];
  // The mean of the pauses near the median cancels jitter and leaves out gaps.
  return mean(sorted.filter((pause) => pause > 0.5 * median && pause < 1.5 * median));
}

/** The slowest column's interval. Columns of different devices fill different rows, so each is measured alone. */
export function intervalOf(runs: readonly TrainingRun[]): Milliseconds {
  const intervals = runs[0].table.columns.map((_, column) => intervalOfColumn(runs, column));
  return Math.max(1, Math.round(quantile(sortedFinite(intervals), 1)));
}

/** The rows that a pipeline would score, less the abnormal ones. */
export function rowsOf(run: TrainingRun, interval: Milliseconds, gateSettings?: ModelGate): Row[] {
  const { times, values } = run.table;
  const gate = new Gate(run.gate && gateSettings);
  const resampler = new Resampler(values.length, interval);
  const readings = new Float64Array(values.length);
  const rows: Row[] = [];
  for (let index = 0; index < times.length; index++) {
    const time = times[index];
    for (let column = 0; column < values.length; column++) readings[column] = values[column][index];
    if (gate.stops(time, run.gate?.[index] ?? NaN) || run.abnormal?.[index]) resampler.interrupt();
    if (run.abnormal?.[index] || !gate.admits(time, readings)) continue;
    const row = resampler.take(time, readings);
    if (row) rows.push({ time, steps: row.steps, values: row.values.slice() });
  }
  return rows;
}
