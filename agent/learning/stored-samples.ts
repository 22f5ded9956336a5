import { MINUTE, type Milliseconds } from '../../foundation/duration.ts';
import { quantile, sortedFinite } from '../../models/statistics.ts';
import { poolByPeriod } from '../export/periods.ts';
import { queryOf, type Selection, selectPoints } from '../export/selection.ts';
import { ALL_TIME, type FrameReader } from '../store/readings/frame-reader.ts';
import { readHistory, summarisedUntil } from '../store/readings/history.ts';
import type { TimeRange } from '../store/readings/stored-frame.ts';
import type { Job } from './job.ts';

/** Every summary's period is a multiple of this. */
const SHORTEST_SUMMARY: Milliseconds = 15 * MINUTE;

/** What a pipeline would have been given at one time. Overwritten by the next. */
export interface Sample {
  time: number;
  readonly values: Float64Array;
  gate: number;
}

/** One way of reading a monitor's history. */
export interface SampleSource {
  /** Time from one sample to the next. */
  readonly every: Milliseconds;
  /** How long each sample is the mean of: 0 for readings. */
  readonly span: Milliseconds;
  samples(): Iterable<Sample>;
}

/** Undefined until each point has been stored. Readings in a unit that the point no longer has are left out. */
export function selectInputs(reader: FrameReader, { inputs, gate }: Job): Selection | undefined {
  const layouts = reader.layouts();
  const wanted = [...inputs.map(({ name }) => name), ...(gate ? [gate] : [])];
  const stored = new Set(layouts.flatMap(({ device, points }) => points.map(({ name }) => `${device}.${name}`)));
  if (!wanted.every((name) => stored.has(name))) return undefined;
  const { points, picks } = selectPoints(layouts, wanted);
  const units = new Map(inputs.map(({ name, unit }) => [name, unit]));
  const kept = [...picks].map(([layout, chosen]) => {
    const isAlike = (index: number, point: string): boolean => {
      const { unit } = layout.points[index];
      return !unit || !units.get(point) || unit === units.get(point);
    };
    return [layout, chosen.filter(({ index, column }) => isAlike(index, points[column]))] as const;
  });
  return { points, picks: new Map(kept) };
}

/** Turns a value for each selected point into a sample. */
function samplerFor({ inputs, gate }: Job, { points }: Selection): (time: number, row: Float64Array) => Sample {
  const columns = inputs.map(({ name }) => points.indexOf(name));
  const gateColumn = gate ? points.indexOf(gate) : -1;
  const sample: Sample = { time: 0, values: new Float64Array(inputs.length), gate: Number.NaN };
  return (time, row) => {
    sample.time = time;
    for (let input = 0; input < columns.length; input++) sample.values[input] = row[columns[input]];
    if (gateColumn >= 0) sample.gate = row[gateColumn];
    return sample;
  };
}

/** Frames of one millisecond make one sample, as they do in a running monitor. */
export function readingsSource(reader: FrameReader, job: Job, selection: Selection, range: TimeRange): SampleSource {
  const sampleOf = samplerFor(job, selection);
  function* samples(): Generator<Sample> {
    const row = new Float64Array(selection.points.length).fill(Number.NaN);
    let time: number | undefined;
    for (const frame of reader.frames(queryOf(selection, range), job.afterSeq)) {
      if (time !== undefined && time !== frame.time) {
        yield sampleOf(time, row);
        row.fill(Number.NaN);
      }
      time = frame.time;
      for (const { index, column } of selection.picks.get(frame.layout) ?? []) row[column] = frame.values[index];
    }
    if (time !== undefined) yield sampleOf(time, row);
  }
  return { every: job.every, span: 0, samples };
}

/** The period of the coarsest summaries among the inputs' devices. */
function spanOfSummaries(reader: FrameReader, selection: Selection, range: TimeRange): Milliseconds {
  const series = new Map<number, { last: number; gaps: number[] }>();
  for (const item of readHistory(reader, queryOf(selection, range), 'summaries')) {
    if ('values' in item) break;
    const seen = series.get(item.layout.id);
    if (!seen) series.set(item.layout.id, { last: item.time, gaps: [] });
    else {
      seen.gaps.push(item.time - seen.last);
      seen.last = item.time;
    }
  }
  const usualGaps = [...series.values()].map(({ gaps }) => quantile(sortedFinite(gaps), 0.75) || 0);
  return SHORTEST_SUMMARY * Math.max(1, Math.round(Math.max(...usualGaps) / SHORTEST_SUMMARY));
}

/** All of the history as means, if some of it is left only as summaries. A period in which the machine stopped is a stop. */
export function meansSource(
  reader: FrameReader,
  job: Job,
  selection: Selection,
  since: number,
): SampleSource | undefined {
  const start = reader.tables.value('SELECT min(first_time) FROM segments WHERE first_seq > ?', job.afterSeq);
  const range = { ...ALL_TIME, from: Math.max(since, start ?? ALL_TIME.to) };
  if (!summarisedUntil(reader, range)) return undefined;
  const span = spanOfSummaries(reader, selection, range);
  const sampleOf = samplerFor(job, selection);
  const gateColumn = job.gate ? selection.points.indexOf(job.gate) : -1;
  function* samples(): Generator<Sample> {
    const history = readHistory(reader, queryOf(selection, range), 'summaries');
    for (const { time, min, mean, max } of poolByPeriod(history, selection, span)) {
      const sample = sampleOf(time, mean);
      if (!Number.isNaN(sample.gate)) sample.gate = Number(min[gateColumn] > 0 || max[gateColumn] < 0);
      yield sample;
    }
  }
  return { every: span, span, samples };
}
