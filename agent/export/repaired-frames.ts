import { Quality } from '../../drivers/frame.ts';
import { DAY, type Milliseconds } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { type FaultyStretch, type Repair, repairOf } from '../../models/repair/repair.ts';
import type { Event } from '../alarms/event.ts';
import type { FrameReader } from '../store/readings/frame-reader.ts';
import type { Layout, StoredFrame, TimeRange } from '../store/readings/stored-frame.ts';
import { queryOf, type Selection } from './selection.ts';

/** History on each side of the range in which matches are looked for. */
const MARGIN: Milliseconds = 7 * DAY;
const MOST_MARGIN_READINGS = 200_000;
const MOST_READINGS = 5e6;

/** By point: when the journal says that its sensor was at fault. Its times are corrected as the readings' were. */
function sensorFaults(events: Iterable<Event>): Map<string, FaultyStretch[]> {
  const episodes = new Map<string | undefined, { start: Event; fault: string; end?: Event }>();
  const corrections: Event[] = [];
  for (const event of events) {
    const { type, alarm, evidence } = event;
    const known = episodes.get(alarm);
    if (type === 'clock.corrected') corrections.push(event);
    else if (known && (type === 'alarm.cleared' || type === 'alarm.ended')) known.end = event;
    else if (!known && evidence?.fault && evidence.origin === 'sensor') {
      episodes.set(alarm, { start: event, fault: evidence.fault });
    }
  }
  const timeOf = ({ journal, seq, time, raised, evidence }: Event, isStart = false): number => {
    const correction = corrections.findLast((other) => {
      const { firstSeq = Infinity, lastSeq = 0 } = other.concerns ?? {};
      return other.journal === journal && seq >= firstSeq && seq <= lastSeq;
    });
    return Date.parse(isStart ? (evidence?.began ?? raised ?? time) : time) + (correction?.offset ?? 0);
  };
  const faults = new Map<string, FaultyStretch[]>();
  for (const { start, fault, end } of episodes.values()) {
    const stretch = { from: timeOf(start, true), to: end ? timeOf(end) : Infinity, fault };
    for (const point of start.evidence?.blame ?? []) faults.set(point, [...(faults.get(point) ?? []), stretch]);
  }
  return faults;
}

function repairsOf(reader: FrameReader, selection: Selection, range: TimeRange, events: Iterable<Event>): Repair[] {
  const columns = selection.points.map(() => ({ times: [] as number[], values: [] as number[], after: 0 }));
  let count = 0;
  for (const { time, layout, values } of reader.frames(
    queryOf(selection, { from: range.from - MARGIN, to: range.to + MARGIN }),
  )) {
    for (const { index, column } of selection.picks.get(layout) ?? []) {
      const series = columns[column];
      if (time <= (series.times.at(-1) ?? -Infinity) || (time > range.to && ++series.after > MOST_MARGIN_READINGS))
        continue;
      if (time < range.from && series.times.length >= MOST_MARGIN_READINGS) {
        for (const list of [series.times, series.values]) list.splice(0, MOST_MARGIN_READINGS / 2);
        count -= MOST_MARGIN_READINGS / 2;
      }
      series.times.push(time);
      series.values.push(values[index]);
      if (++count > MOST_READINGS) {
        throw new InputError(
          `--repair holds ${MOST_READINGS} readings at most. Choose fewer with --points, --from and --to.`,
        );
      }
    }
  }
  const faults = sensorFaults(events);
  return columns.map(({ times, values }, column) =>
    repairOf(Float64Array.from(times), Float64Array.from(values), faults.get(selection.points[column]) ?? []),
  );
}

/** The stored frames with estimates in their faulty and missing values, and frames of estimates where none was stored. */
export function* repairedFrames(
  reader: FrameReader,
  selection: Selection,
  range: TimeRange,
  events: Iterable<Event>,
): Generator<StoredFrame> {
  const repairs = repairsOf(reader, selection, range, events);
  const picksOf = (layout: Layout) => selection.picks.get(layout) ?? [];
  const repaired = (frame: StoredFrame): StoredFrame => {
    const [values, quality] = [frame.values.slice(), frame.quality.slice()];
    for (const { index, column } of picksOf(frame.layout)) {
      const estimate = repairs[column].estimateAt(frame.time);
      if (Number.isNaN(estimate)) continue;
      values[index] = estimate;
      quality[index] = Quality.estimated;
    }
    return { ...frame, values, quality };
  };

  // By each layout's first column, so that a layout that replaces another takes its place.
  const due = new Map<number, { last: StoredFrame; time: number; interval: Milliseconds }>();
  for (const frame of reader.frames(queryOf(selection, range))) {
    const inserted: StoredFrame[] = [];
    for (const next of due.values()) {
      for (; next.time + next.interval / 2 <= frame.time; next.time += next.interval) {
        const { values, quality } = next.last;
        const blank = {
          ...next.last,
          time: next.time,
          values: values.map(() => Number.NaN),
          quality: quality.map(() => Quality.stale),
        };
        const made = repaired(blank);
        if (made.quality.includes(Quality.estimated)) inserted.push(made);
        else next.time = Infinity;
      }
    }
    yield* inserted.sort((a, b) => a.time - b.time);
    yield repaired(frame);
    const [{ column }] = picksOf(frame.layout);
    const { interval } = repairs[column];
    due.set(column, { last: frame, time: frame.time + interval, interval });
  }
}
