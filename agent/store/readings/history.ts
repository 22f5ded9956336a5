import { ALL_TIME, type FrameQuery, type FrameReader } from './frame-reader.ts';
import type { Layout, StoredFrame } from './stored-frame.ts';
import { decodeSummaries, type Summary } from './summary-codec.ts';

export interface StoredSummary extends Summary {
  readonly layout: Layout;
}

/** Which segments are read from their summaries: those whose readings are gone, or all, which is far quicker. */
export type Detail = 'readings' | 'summaries';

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
    const [segment] = reader.tables.rows<[number, number, number]>(
      `SELECT last_seq, first_time, is_raw FROM segments
       WHERE last_seq > ? AND last_seq <= ? AND last_time >= ? AND first_time <= ? ORDER BY last_seq LIMIT 1`,
      after,
      compacted,
      from,
      to,
    );
    if (!segment) break;
    const [lastSeq, firstTime, isRaw] = segment;
    if (isRaw && detail === 'readings') yield* reader.batch(after, lastSeq, query).frames;
    else {
      const sql = 'SELECT layout, data FROM summaries WHERE segment = ? AND layout IN (SELECT value FROM json_each(?))';
      const parts = reader.tables.rows<[number, Buffer]>(sql, lastSeq, ids).flatMap(([id, data]) => {
        const layout = reader.layout(id);
        return [...decodeSummaries(data, layout.points.length, firstTime)].map((summary) => ({ ...summary, layout }));
      });
      yield* parts.filter(({ time }) => time >= from && time <= to).sort((a, b) => a.time - b.time);
    }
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
