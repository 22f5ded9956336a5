import { Quality } from '../../../drivers/frame.ts';
import { InputError } from '../../../foundation/errors.ts';
import { type Pick, queryOf, type Selection, selectPoints } from '../../export/selection.ts';
import { GAP_RATIO } from '../../report/thinning.ts';
import { type OpenBlock, openBlock, unsealed } from '../../store/readings/block-codec.ts';
import type { FrameReader } from '../../store/readings/frame-reader.ts';
import type { Layout, TimeRange } from '../../store/readings/stored-frame.ts';
import { readExtremes } from '../../store/readings/summary-codec.ts';
import type { Series } from '../api.ts';
import { Pixels } from './pixels.ts';

const MOST_POINTS = 64;
/** A segment no wider than this is drawn from its summaries. So no range decodes more blocks than half its width. */
const SUMMARISED_PIXELS = 2;
const SEGMENTS_AT_ONCE = 1000;

export interface SeriesQuery extends TimeRange {
  readonly points: readonly string[];
  /** Those of them that are configured: they get an empty trace, and no error, while nothing of them is stored. */
  readonly configured: readonly string[];
  readonly width: number;
}

interface Drawing {
  readonly lines: Pixels[];
  /** Those that had readings in the range. */
  readonly layouts: Set<Layout>;
}

type Segment = [lastSeq: number, firstTime: number, lastTime: number, isRaw: number];

function drawBlock(block: OpenBlock, firstTime: number, index: number, pixels: Pixels): void {
  const { qualities, good } = block.column(index);
  const times = new Float64Array(good.length);
  for (let frame = 0, next = 0; frame < qualities.length; frame++) {
    if (qualities[frame] === Quality.good) times[next++] = firstTime + block.times[frame];
  }
  pixels.addReadings(times, good);
}

/** A summary does not say when its readings end. That follows from their count, at the pace of the densest summary. */
function drawSummaries(body: Buffer, layout: Layout, [, first, last]: Segment, index: number, pixels: Pixels): void {
  let pace = last - first;
  readExtremes(body, layout.points.length, index, last - first, (time, until, count) => {
    if (count > 1) pace = Math.min(pace, (until - time) / (count - 1));
  });
  const pause = GAP_RATIO * pace;
  readExtremes(body, layout.points.length, index, last - first, (time, until, count, min, max) => {
    pixels.addExtremes(first + time, first + Math.min(until, Math.round(time + count * pause)), pause, min, max);
  });
}

function drawSegments(
  reader: FrameReader,
  { picks }: Selection,
  range: TimeRange,
  { lines, layouts }: Drawing,
  through: number,
): void {
  const { tables } = reader;
  const blockOf = tables.database.prepare('SELECT data FROM blocks WHERE segment = ? AND layout = ?').pluck();
  const summariesOf = tables.database.prepare('SELECT data FROM summaries WHERE segment = ? AND layout = ?').pluck();
  const draw = (segment: Segment, layout: Layout, chosen: readonly Pick[]): void => {
    const [seq, first, last, isRaw] = segment;
    const isNarrow = last - first <= SUMMARISED_PIXELS * lines[0].length && first >= range.from && last <= range.to;
    const raw = isRaw && !isNarrow && (blockOf.get(seq, layout.id) as Buffer | undefined);
    const block = raw && openBlock(raw, reader.layout(layout.id));
    const summaries = !block && (summariesOf.get(seq, layout.id) as Buffer | undefined);
    const body = summaries && unsealed(summaries);
    if (block || body) layouts.add(layout);
    for (const { index, column } of chosen) {
      if (block) drawBlock(block, first, index, lines[column]);
      else if (body) drawSummaries(body, layout, segment, index, lines[column]);
    }
  };
  const sql = `SELECT last_seq, first_time, last_time, is_raw FROM segments
    WHERE last_seq > ? AND last_seq <= ? AND last_time >= ? AND first_time <= ? ORDER BY last_seq LIMIT ${SEGMENTS_AT_ONCE}`;
  for (let after: number | undefined = 0; after !== undefined; ) {
    after = tables.atomically((): number | undefined => {
      const segments = tables.rows<Segment>(sql, after, through, range.from, range.to);
      for (const segment of segments) for (const [layout, chosen] of picks) draw(segment, layout, chosen);
      return segments.at(SEGMENTS_AT_ONCE - 1)?.[0];
    });
  }
}

function drawRecent(
  reader: FrameReader,
  selection: Selection,
  range: TimeRange,
  drawing: Drawing,
  after: number,
): void {
  const { lines, layouts } = drawing;
  const columns = lines.map(() => ({ times: [] as number[], values: [] as number[] }));
  for (const { time, layout, values } of reader.frames(queryOf(selection, range), after)) {
    layouts.add(layout);
    for (const { index, column } of selection.picks.get(layout) ?? []) {
      if (Number.isNaN(values[index])) continue;
      columns[column].times.push(time);
      columns[column].values.push(values[index]);
    }
  }
  for (const [column, { times, values }] of columns.entries())
    lines[column].addReadings(Float64Array.from(times), values);
}

export function readSeries(reader: FrameReader, query: SeriesQuery): Series['points'] {
  const expected = query.configured.map((point) => {
    const [device, ...name] = point.split('.');
    return { id: -1, device, points: [{ name: name.join('.') }] };
  });
  const { points, picks } = selectPoints([...reader.layouts(), ...expected], query.points);
  if (points.length > MOST_POINTS)
    throw new InputError(`That is ${points.length} points. Ask for ${MOST_POINTS} at most.`);
  const selection = { points, picks: new Map([...picks].filter(([{ id }]) => id >= 0)) };
  const lines = points.map(() => new Pixels(query, query.width));
  const drawing = { lines, layouts: new Set<Layout>() };
  const compacted = reader.compactedSeq();
  drawSegments(reader, selection, query, drawing, compacted);
  drawRecent(reader, selection, query, drawing, compacted);

  // Readings keep the unit that their point had at the time.
  const units = points.map(() => new Set<string>());
  for (const layout of drawing.layouts) {
    for (const { index, column } of selection.picks.get(layout) ?? []) {
      const { unit } = layout.points[index];
      if (unit) units[column].add(unit);
    }
  }
  return points.map((point, column) => ({
    point,
    unit: [...units[column]].join(', then ') || undefined,
    trace: lines[column].trace(),
    thinned: lines[column].isThinned,
  }));
}
