import type { Milliseconds } from '../../../foundation/duration.ts';
import { ALL_TIME, type FrameQuery, type FrameReader } from './frame-reader.ts';
import type { Layout, StoredFrame } from './stored-frame.ts';
import { decodeSummaries, type Summary, summarySpan } from './summary-codec.ts';

export interface StoredSummary extends Summary {
  readonly layout: Layout;
}

/**
 * Which segments are read from their summaries: those whose readings are gone, or all, which is far quicker.
 * Given a period: also those whose summaries pool into such periods as their readings would.
 */
export type Detail = 'readings' | 'summaries' | Milliseconds;

/** Whether each of a layout's summaries in one segment lies within one period. */
function fitsPeriods(parts: readonly Summary[], lastTime: number, period: Milliseconds): boolean {
  if (parts.length === 0) return false;
  if (Math.floor(parts[0].time / period) === Math.floor(lastTime / period)) return true;
  // The block had at least these frames, in at most this time, so its span was no longer than this one.
  const frames = parts.reduce((sum, { count }) => sum + count.reduce((most, each) => Math.max(most, each), 0), 0);
  const length = lastTime - parts[0].time;
  if (period % summarySpan(length, frames) !== 0) return false;
  // A correction of the clock moves summaries off the boundaries that they were cut at.
  const interval = length / Math.max(1, frames - 1);
  return parts.every(({ time }, index) => {
    const end = index + 1 < parts.length ? parts[index + 1].time - interval : lastTime;
    return Math.floor(end / period) <= Math.floor(time / period);
  });
}

/**
 * All that the store still knows, oldest first, as frames or as summaries of them. One period's summary may come in
 * several parts, and belongs to the range that holds its first frame.
 */
export function* readHistory(
  reader: FrameReader,
  query: FrameQuery,
  detail: Detail,
): Generator<StoredFrame | StoredSummary> {
  const { from, to } = query.range ?? ALL_TIME;
  const ids = JSON.stringify([...(query.points?.keys() ?? reader.layouts().map(({ id }) => id))]);
  const compacted = reader.compactedSeq();
  for (let after = 0; ; ) {
    const [segment] = reader.tables.rows<[number, number, number, number]>(
      `SELECT last_seq, first_time, last_time, is_raw FROM segments
       WHERE last_seq > ? AND last_seq <= ? AND last_time >= ? AND first_time <= ? ORDER BY last_seq LIMIT 1`,
      after,
      compacted,
      from,
      to,
    );
    if (!segment) break;
    const [lastSeq, firstTime, lastTime, isRaw] = segment;
    const chosen = 'WHERE segment = ? AND layout IN (SELECT value FROM json_each(?))';
    const mayPool = typeof detail === 'number' && firstTime >= from && lastTime <= to;
    const mustPool = !isRaw || detail === 'summaries';
    const rows =
      mustPool || mayPool
        ? reader.tables.rows<[number, Buffer]>(`SELECT layout, data FROM summaries ${chosen}`, lastSeq, ids)
        : [];
    const byLayout = rows.map(([id, data]) => {
      const layout = reader.layout(id);
      return [...decodeSummaries(data, layout.points.length, firstTime)].map((summary) => ({ ...summary, layout }));
    });
    const isSame =
      mayPool &&
      byLayout.every((parts) => fitsPeriods(parts, lastTime, detail)) &&
      reader.tables.value(`SELECT count(*) FROM blocks ${chosen}`, lastSeq, ids) === rows.length;
    if (mustPool || isSame) {
      yield* byLayout
        .flat()
        .filter(({ time }) => time >= from && time <= to)
        .sort((a, b) => a.time - b.time);
    } else yield* reader.batch(after, lastSeq, query).frames;
    after = lastSeq;
  }
  yield* reader.frames(query, compacted);
}

/** The end of the last stretch in the range of which only summaries are left. */
export function summarisedUntil(reader: FrameReader, { from, to } = ALL_TIME): number | undefined {
  return reader.tables.value(
    'SELECT max(last_time) FROM segments WHERE NOT is_raw AND last_time >= ? AND first_time <= ?',
    from,
    to,
  );
}
