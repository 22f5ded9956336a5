import { selectPoints } from '../../export/selection.ts';
import { eventReader } from '../../store/journal-reader.ts';
import type { FrameReader } from '../../store/readings/frame-reader.ts';
import type { AlarmList, EventList, Normal, Series } from '../api.ts';
import { Episodes, iso, type Story } from './episodes.ts';
import { type NormalQuery, readNormal } from './normal.ts';
import { readSeries, type SeriesQuery } from './series.ts';

const MOST_BANDS = 500;

/** What the query process can be asked. */
export const QUERIES = {
  series: (reader: FrameReader, query: SeriesQuery): Series => ({
    from: iso(query.from),
    to: iso(query.to),
    points: readSeries(reader, query),
    alarms: new Episodes(reader.tables).during(query, MOST_BANDS),
  }),
  /** Throws for a point that is not stored. */
  points: (reader: FrameReader, wanted: string[]): readonly string[] => selectPoints(reader.layouts(), wanted).points,
  alarms: ({ tables }: FrameReader, { limit, before }: { limit: number; before: number }): AlarmList =>
    new Episodes(tables).list(limit, before),
  story: ({ tables }: FrameReader, alarm: string): Story | undefined => new Episodes(tables).story(alarm),
  normal: (reader: FrameReader, query: NormalQuery): Record<string, Normal> =>
    readNormal(reader, new Episodes(reader.tables), query),
  events({ tables }: FrameReader, { after, limit }: { after?: number; limit: number }): EventList {
    const start = after ?? tables.value('SELECT seq FROM events ORDER BY seq DESC LIMIT 1 OFFSET ?', limit) ?? 0;
    const entries = eventReader(tables.database)(start, limit);
    return { events: entries.map(({ body }) => JSON.parse(body)), next: entries.at(-1)?.seq ?? start };
  },
};

export type Queries = typeof QUERIES;
