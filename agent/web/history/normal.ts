import { DAY, HOUR, type Milliseconds } from '../../../foundation/duration.ts';
import type { Model } from '../../../models/model.ts';
import { quantile } from '../../../models/statistics.ts';
import { queryOf, selectPoints } from '../../export/selection.ts';
import type { FrameReader } from '../../store/readings/frame-reader.ts';
import type { StoredFrame, TimeRange } from '../../store/readings/stored-frame.ts';
import type { Episode, Normal } from '../api.ts';
import { type Episodes, iso } from './episodes.ts';

const LOOK_BACK: Milliseconds = 7 * DAY;
/** Spread evenly over that time, so that the band covers every hour of the day at a bounded cost. */
const MOST_SEGMENTS = 60;
const MOST_EPISODES = 2000;
const LEAST_READINGS = 10;
const TAIL_SHARE = 0.01;
/** An alarm that returns within this time is taken as the same fault, which lasted through the lull. */
const LONGEST_LULL: Milliseconds = 6 * HOUR;
/** Finding when a fault began costs a query, so only the latest episodes get one. */
const MOST_ONSETS = 20;

export interface NormalQuery {
  readonly monitor: string;
  readonly inputs: readonly string[];
  readonly gate?: string;
  /** When the fault began. */
  readonly before: number;
}

/** In order of time, each from when its fault began. */
function troublesOf(episodes: Episodes, range: TimeRange): (Episode & TimeRange)[] {
  return episodes
    .during(range, MOST_EPISODES)
    .toSorted((a, b) => a.raised.localeCompare(b.raised))
    .map((episode, at, all) => {
      const story = all.length - at <= MOST_ONSETS ? episodes.story(episode.alarm) : undefined;
      const began = story?.events.find(({ evidence }) => evidence)?.evidence?.began;
      const from = story && began ? Date.parse(began) + story.offset : Date.parse(episode.raised);
      return { ...episode, from, to: episode.cleared ? Date.parse(episode.cleared) : Infinity };
    });
}

/** Stretches each trouble over a short lull that follows it. The last lull ends at `end`. */
const bridged = (troubles: readonly TimeRange[], end: number): TimeRange[] =>
  troubles.map(({ from, to }, at) => {
    const next = troubles[at + 1]?.from ?? end;
    return { from, to: next - to < LONGEST_LULL ? Math.max(to, next) : to };
  });

/** What the model was trained on, which no later fault can have touched, in place of what is `stored`. */
export function withTrainingNormals(
  stored: Readonly<Record<string, Normal>>,
  inputs: readonly string[],
  model: Model | undefined,
): Record<string, Normal> {
  const normals = { ...stored };
  // That kind fits any site, so its training says nothing of this one.
  if (!model?.training || model.kind === 'any-level') return normals;
  const { firstTime, lastTime } = model.training;
  for (const [input, { low, median, high }] of model.training.normals.entries()) {
    const seen = stored[inputs[input]];
    const isFromElsewhere = seen && (seen.low > high || seen.high < low);
    if (!isFromElsewhere)
      normals[inputs[input]] = { low, typical: median, high, from: iso(firstTime), to: iso(lastTime) };
  }
  return normals;
}

/** Each input's 1st, 50th and 99th percentile, while its machine ran and no alarm concerned it. */
export function readNormal(reader: FrameReader, episodes: Episodes, query: NormalQuery): Record<string, Normal> {
  const range = { from: query.before - LOOK_BACK, to: query.before - 1 };
  const layouts = reader.layouts();
  const stored = new Set(selectPoints(layouts).points);
  const selection = selectPoints(
    layouts,
    [...query.inputs, query.gate ?? ''].filter((point) => stored.has(point)),
  );
  const gate = selection.points.indexOf(query.gate ?? '');
  const alarms = troublesOf(episodes, range);
  const columns = selection.points.map((point) => ({
    point,
    values: [] as number[],
    from: Infinity,
    to: -Infinity,
    troubles: bridged(
      alarms.filter(({ monitor, blame }) => monitor === query.monitor || blame.includes(point)),
      query.before,
    ),
  }));

  const take = (frames: readonly StoredFrame[]): void => {
    const first = frames.reduce((least, { time }) => Math.min(least, time), Infinity);
    const last = frames.reduce((most, { time }) => Math.max(most, time), -Infinity);
    const near = columns.map(({ troubles }) => troubles.filter(({ from, to }) => from <= last && to >= first));
    let isRunning = gate < 0;
    for (const { time, layout, values } of frames) {
      const picks = (selection.picks.get(layout) ?? []).filter(({ index }) => Number.isFinite(values[index]));
      for (const { index, column } of picks) if (column === gate) isRunning = values[index] !== 0;
      for (const { index, column } of picks) {
        if (!isRunning || near[column].some(({ from, to }) => time >= from && time <= to)) continue;
        const sample = columns[column];
        sample.values.push(values[index]);
        sample.from = Math.min(sample.from, time);
        sample.to = Math.max(sample.to, time);
      }
    }
  };
  const compacted = reader.compactedSeq();
  const sql =
    'SELECT first_seq, last_seq FROM segments WHERE is_raw AND last_seq <= ? AND last_time >= ? AND first_time <= ?';
  const segments = reader.tables.rows<[number, number]>(sql, compacted, range.from, range.to);
  const frameQuery = queryOf(selection, range);
  for (let at = 0; at < segments.length; at += Math.max(1, segments.length / MOST_SEGMENTS)) {
    const [firstSeq, lastSeq] = segments[Math.floor(at)];
    take(reader.batch(firstSeq - 1, lastSeq, frameQuery).frames);
  }
  take([...reader.frames(frameQuery, compacted)]);

  return Object.fromEntries(
    columns
      .filter(({ point, values }) => query.inputs.includes(point) && values.length >= LEAST_READINGS)
      .map(({ point, values, from, to }) => {
        const sorted = Float64Array.from(values).sort();
        const [low, typical, high] = [TAIL_SHARE, 0.5, 1 - TAIL_SHARE].map((share) => quantile(sorted, share));
        return [point, { low, typical, high, from: iso(from), to: iso(to) }];
      }),
  );
}
