import { QUALITY_NAMES, Quality } from '../../drivers/frame.ts';
import type { Layout, StoredFrame } from '../store/readings/stored-frame.ts';
import type { Summary } from '../store/readings/summary-codec.ts';
import type { Pick, Selection } from './selection.ts';
import { COMMA, LINE_END, TextBytes } from './text-bytes.ts';

const STATISTICS = ['min', 'mean', 'max'] as const;

/** Devices that answered in the same millisecond share a row. Names need no quoting, and cannot be formulas. */
export function* csvChunks(
  frames: Iterable<StoredFrame>,
  { points, picks }: Selection,
  marksEstimates = false,
): Generator<Buffer> {
  const columns = marksEstimates ? [...points, ...points.map((point) => `${point}.estimated`)] : points;
  const text = new TextBytes();
  text.add(Buffer.from(`${['time', ...columns].join(',')}\n`));
  const cells = new Float64Array(columns.length).fill(NaN);
  // Most cells of a row belong to other devices, so only the span of the filled ones is visited.
  const span = { first: columns.length, last: -1 };
  const put = (column: number, value: number): void => {
    cells[column] = value;
    if (column < span.first) span.first = column;
    if (column > span.last) span.last = column;
  };
  const putFrame = ({ layout, values, quality }: StoredFrame): void => {
    for (const { index, column } of picks.get(layout) ?? []) {
      if (Number.isNaN(values[index])) continue;
      put(column, values[index]);
      if (marksEstimates) put(points.length + column, Number(quality[index] === Quality.estimated));
    }
  };
  const endRow = (time: number): void => {
    text.time(time);
    let written = 0;
    for (let column = span.first; column <= span.last; column++) {
      if (Number.isNaN(cells[column])) continue;
      text.repeat(COMMA, column + 1 - written);
      text.number(cells[column]);
      cells[column] = NaN;
      written = column + 1;
    }
    text.repeat(COMMA, columns.length - written);
    text.repeat(LINE_END);
    span.first = columns.length;
    span.last = -1;
  };
  let time: number | undefined;
  for (const frame of frames) {
    if (time !== undefined && frame.time !== time) endRow(time);
    time = frame.time;
    putFrame(frame);
    if (text.isFull) yield text.take();
  }
  if (time !== undefined) endRow(time);
  yield text.take();
}

/** Writes the lines of one layout. All that is the same in each is encoded once. */
function jsonWriter({ device, points }: Layout, picks: readonly Pick[], text: TextBytes): (frame: StoredFrame) => void {
  const [start, values, nothing, qualities, end, unsynchronisedEnd] = [
    '{"time":"',
    `","device":${JSON.stringify(device)},"values":{`,
    'null',
    '},"quality":{',
    '}}\n',
    '},"clock":"unsynchronised"}\n',
  ].map((part) => Buffer.from(part));
  const entries = picks.map(({ index }, place) => {
    const key = `${place > 0 ? ',' : ''}${JSON.stringify(points[index].name)}:`;
    return { index, key: Buffer.from(key), byQuality: QUALITY_NAMES.map((name) => Buffer.from(`${key}"${name}"`)) };
  });
  return (frame) => {
    text.add(start);
    text.time(frame.time);
    text.add(values);
    for (const { index, key } of entries) {
      text.add(key);
      if (Number.isNaN(frame.values[index])) text.add(nothing);
      else text.number(frame.values[index]);
    }
    text.add(qualities);
    for (const { index, byQuality } of entries) text.add(byQuality[frame.quality[index]]);
    text.add(frame.unsynchronised ? unsynchronisedEnd : end);
  };
}

export function* jsonChunks(frames: Iterable<StoredFrame>, { picks }: Selection): Generator<Buffer> {
  const text = new TextBytes();
  const writers = new Map<Layout, (frame: StoredFrame) => void>();
  for (const frame of frames) {
    const { layout } = frame;
    const write = writers.get(layout) ?? jsonWriter(layout, picks.get(layout) ?? [], text);
    writers.set(layout, write);
    write(frame);
    if (text.isFull) yield text.take();
  }
  yield text.take();
}

export function* csvSummaryLines(rows: Iterable<Summary>, { points }: Selection): Generator<string> {
  yield ['time', ...points.flatMap((point) => STATISTICS.map((statistic) => `${point}.${statistic}`))].join(',');
  for (const row of rows) {
    const cells = points.flatMap((_, column) =>
      STATISTICS.map((statistic) => (row.count[column] > 0 ? row[statistic][column] : '')),
    );
    yield [new Date(row.time).toISOString(), ...cells].join(',');
  }
}

export function* jsonSummaryLines(rows: Iterable<Summary>, { points }: Selection): Generator<string> {
  for (const { time, count, min, mean, max } of rows) {
    const entries = points.map((point, column) => [
      point,
      { count: count[column], min: min[column], mean: mean[column], max: max[column] },
    ]);
    yield JSON.stringify({ time: new Date(time).toISOString(), points: Object.fromEntries(entries) });
  }
}
