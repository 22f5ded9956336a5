import type { Milliseconds } from '../../foundation/duration.ts';
import type { ModelGate } from '../../models/model.ts';
import { Gate } from '../../models/pipeline/gate.ts';
import { Resampler } from '../../models/pipeline/resampler.ts';
import type { TrainingRun } from '../../models/pipeline/train.ts';
import type { TimeRange } from '../store/readings/stored-frame.ts';
import type { Job } from './job.ts';
import type { SampleSource } from './stored-samples.ts';
import { WatchedTime } from './watched-time.ts';

const MOST_ROWS = 40_000;
const MOST_VALUES = 1e6;
/** A long history is thinned by whole blocks, this many to the limit, so that what is kept stays unbroken. */
const BLOCKS = 20;
const SAMPLES_PER_REPORT = 4096;

export interface HistoryRow {
  readonly time: number;
  readonly values: Float64Array;
  /** It follows a stop, an excluded stretch or a dropped block. */
  startsRun: boolean;
  /** An operator marked its time as normal. */
  readonly isNormal: boolean;
}

export const mostRows = (inputCount: number): number => Math.min(MOST_ROWS, Math.floor(MOST_VALUES / inputCount));

/** Says whether `time` to `time + span` touches a range. Quick while times rise, however many ranges there are. */
function touching(ranges: readonly TimeRange[], span: Milliseconds): (time: number) => boolean {
  const sorted = ranges.toSorted((a, b) => a.from - b.from);
  let next = 0;
  let previous = -Infinity;
  return (time) => {
    if (time < previous) next = 0;
    previous = time;
    while (next < sorted.length && sorted[next].to < time) next++;
    return next < sorted.length && sorted[next].from <= time + span;
  };
}

/** How much of a source may be learnt from. */
export function survey(source: SampleSource, job: Job, onWork: () => void): WatchedTime {
  const watched = new WatchedTime(source.every, job.gate !== undefined);
  const isExcluded = touching(job.excluded, source.span);
  let count = 0;
  for (const { time, values, gate } of source.samples()) {
    if (++count % SAMPLES_PER_REPORT === 0) onWork();
    if (!isExcluded(time)) watched.see(time, values, gate);
  }
  return watched;
}

function* allRows(
  source: SampleSource,
  job: Job,
  { interval, gate: gating }: { interval: Milliseconds; gate?: ModelGate },
  onWork: () => void,
): Generator<HistoryRow> {
  const gate = new Gate(gating);
  const resampler = new Resampler(job.inputs.length, interval);
  const isExcluded = touching(job.excluded, source.span);
  const isNormal = touching(job.normal, source.span);
  let count = 0;
  for (const { time, values, gate: running } of source.samples()) {
    if (++count % SAMPLES_PER_REPORT === 0) onWork();
    const isLeftOut = isExcluded(time);
    if (gate.stops(time, running) || isLeftOut) resampler.interrupt();
    const row = !isLeftOut && gate.admits(time, values) && resampler.take(time, values);
    if (row) yield { time, values: row.values.slice(), startsRun: row.steps === Infinity, isNormal: isNormal(time) };
  }
}

/** The rows that a pipeline would have scored. Past the limit: evenly spread blocks, the newest, and those marked normal. */
export function collectRows(
  source: SampleSource,
  job: Job,
  pace: { interval: Milliseconds; gate?: ModelGate },
  onWork: () => void,
): HistoryRow[] {
  const blockRows = Math.floor(mostRows(job.inputs.length) / BLOCKS);
  const blocks: { index: number; rows: HistoryRow[] }[] = [];
  let count = 0;
  for (const row of allRows(source, job, pace, onWork)) {
    if (count % blockRows === 0) blocks.push({ index: count / blockRows, rows: [] });
    blocks[blocks.length - 1].rows.push(row);
    count++;
    if (blocks.length <= BLOCKS) continue;
    // Drop the block that leaves the smallest hole.
    const costs = blocks.slice(1, -2).map(({ rows }, before) => {
      const hole = blocks[before + 2].index - blocks[before].index;
      return rows.some(({ isNormal }) => isNormal) ? hole + count : hole;
    });
    const dropped = 1 + costs.indexOf(Math.min(...costs));
    blocks.splice(dropped, 1);
    blocks[dropped].rows[0].startsRun = true;
  }
  return blocks.flatMap(({ rows }) => rows);
}

export function splitIntoRuns(rows: readonly HistoryRow[]): HistoryRow[][] {
  const runs: HistoryRow[][] = [];
  for (const row of rows) {
    if (row.startsRun || runs.length === 0) runs.push([]);
    runs[runs.length - 1].push(row);
  }
  return runs;
}

export function trainingRun(rows: readonly HistoryRow[], columns: readonly string[]): TrainingRun {
  const times = Float64Array.from(rows, ({ time }) => time);
  const values = columns.map((_, input) => Float64Array.from(rows, (row) => row.values[input]));
  return { table: { columns, times, values } };
}
