import type { PointInfo, Reading } from '../../drivers/frame.ts';
import type { Database } from './database.ts';
import { decodeReading } from './frame-codec.ts';

export interface Layout {
  readonly id: number;
  readonly device: string;
  readonly points: readonly PointInfo[];
}

export interface StoredFrame extends Reading {
  readonly time: number;
  readonly layout: Layout;
}

/** Both ends are included. */
export interface TimeRange {
  readonly from: number;
  readonly to: number;
}

const PAGE_FRAMES = 2000;

export function readLayouts(database: Database): Layout[] {
  const rows = database.prepare('SELECT id, device, points FROM layouts ORDER BY id').raw().all();
  return (rows as [number, string, string][]).map(([id, device, points]) => ({
    id,
    device,
    points: JSON.parse(points),
  }));
}

/** In the order they were stored. Reads page by page, so that a slow consumer never holds the log open. */
export function* readFrames(database: Database, layouts: readonly Layout[], range: TimeRange): Generator<StoredFrame> {
  const layoutsById = new Map(layouts.map((layout) => [layout.id, layout]));
  const last = database.prepare('SELECT max(seq) FROM frames').pluck().get() as number | null;
  const page = database
    .prepare(
      `SELECT seq, time, layout, data FROM frames
       WHERE seq > ? AND seq <= ? AND time BETWEEN ? AND ? AND layout IN (SELECT value FROM json_each(?))
       ORDER BY seq LIMIT ${PAGE_FRAMES}`,
    )
    .raw();
  const ids = JSON.stringify([...layoutsById.keys()]);
  for (let after = 0; ; ) {
    const rows = page.all(after, last, range.from, range.to, ids) as [number, number, number, Uint8Array][];
    for (const [seq, time, id, data] of rows) {
      const layout = layoutsById.get(id) as Layout;
      const { values, quality } = decodeReading(data, layout.points.length);
      yield { time, layout, values, quality };
      after = seq;
    }
    if (rows.length < PAGE_FRAMES) return;
  }
}
