import { QUALITY_NAMES, Quality } from '../../drivers/frame.ts';
import { openForReading } from '../store/database.ts';
import { readFrames, readLayouts, type StoredFrame } from '../store/frame-reader.ts';
import { type Selection, selectPoints } from './selection.ts';
import { readTimeRange } from './time-range.ts';

export interface ExportOptions {
  readonly format: 'csv' | 'jsonl';
  readonly from?: string;
  readonly to?: string;
  readonly points?: string;
}

/** Devices that answered in the same millisecond share a row. Names need no quoting, and cannot be formulas. */
function* csvLines(frames: Iterable<StoredFrame>, { points, picks }: Selection): Generator<string> {
  yield ['time', ...points].join(',');
  const cells: (string | number)[] = Array(points.length + 1).fill('');
  let time: number | undefined;
  for (const frame of frames) {
    if (frame.time !== time) {
      if (time !== undefined) yield cells.join(',');
      time = frame.time;
      cells.fill('')[0] = new Date(time).toISOString();
    }
    for (const { index, column } of picks.get(frame.layout) ?? []) {
      if (frame.quality[index] === Quality.good) cells[column + 1] = frame.values[index];
    }
  }
  if (time !== undefined) yield cells.join(',');
}

function* jsonLines(frames: Iterable<StoredFrame>, { picks }: Selection): Generator<string> {
  const keys = new Map(
    [...picks.keys()].map((layout) => [layout, layout.points.map(({ name }) => `${JSON.stringify(name)}:`)]),
  );
  for (const { time, layout, values, quality } of frames) {
    const layoutKeys = keys.get(layout) ?? [];
    let valueText = '';
    let qualityText = '';
    for (const { index } of picks.get(layout) ?? []) {
      const key = valueText ? `,${layoutKeys[index]}` : layoutKeys[index];
      valueText += key + (quality[index] === Quality.good ? values[index] : 'null');
      qualityText += `${key}"${QUALITY_NAMES[quality[index]]}"`;
    }
    const head = `"time":"${new Date(time).toISOString()}","device":${JSON.stringify(layout.device)}`;
    yield `{${head},"values":{${valueText}},"quality":{${qualityText}}}`;
  }
}

export function* readingLines(dataDir: string, options: ExportOptions): Generator<string> {
  const range = readTimeRange(options, Date.now());
  const database = openForReading(dataDir);
  const wanted = options.points?.split(/[\s,;]+/).filter(Boolean);
  const selection = selectPoints(database ? readLayouts(database) : [], wanted);
  const frames = database ? readFrames(database, [...selection.picks.keys()], range) : [];
  yield* options.format === 'csv' ? csvLines(frames, selection) : jsonLines(frames, selection);
  database?.close();
}
