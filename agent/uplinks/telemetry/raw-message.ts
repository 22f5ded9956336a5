import { TextBytes } from '../../export/text-bytes.ts';
import type { Layout, StoredFrame } from '../../store/readings/stored-frame.ts';
import type { Origin } from './batch.ts';
import { shortNumber } from './short-number.ts';

/** Some of one frame's points, by index. `end` is left out. */
export interface Columns {
  readonly start: number;
  readonly end: number;
}

const [COMMA, END_OF_LIST, END_OF_OBJECT] = Buffer.from(',]}');
const [NULL, UNSYNCHRONISED, OFFSETS, SEQS, VALUES] = [
  'null',
  '","unsynchronised":true,"offsets":[',
  '","offsets":[',
  '],"seq":[',
  '],"values":{',
].map((part) => Buffer.from(part));

/** The JSON that leads up to a layout's time, and up to each of its columns. */
const openings = new WeakMap<Layout, { series: Buffer; columns: Buffer[] }>();
let text: TextBytes;

/** JSON, written as bytes: building objects and strings first would be a fifth of a busy agent's work. */
export function rawMessage(origin: Origin, frames: readonly StoredFrame[], columns?: Columns): Buffer {
  const first = frames[0].seq;
  const last = frames[frames.length - 1].seq;
  const id = `${origin.journal}-${first}-${last}${columns ? `-${columns.start}-${columns.end}` : ''}`;
  const groups = Map.groupBy(frames, ({ layout, unsynchronised }) => 2 * layout.id + Number(unsynchronised));
  text ??= new TextBytes();
  // Drops what a message that failed may have left.
  text.take();
  text.add(Buffer.from(`${JSON.stringify({ id, ...origin }).slice(0, -1)},"series":[`));
  [...groups.values()].forEach((group, index) => {
    if (index > 0) text.repeat(COMMA);
    writeSeries(group, columns);
  });
  text.repeat(END_OF_LIST);
  text.repeat(END_OF_OBJECT);
  return text.take();
}

/** Frames of one layout. */
function writeSeries(frames: readonly StoredFrame[], columns?: Columns): void {
  const { layout, time, unsynchronised } = frames[0];
  const opening = openings.get(layout) ?? {
    series: Buffer.from(`{"device":${JSON.stringify(layout.device)},"time":"`),
    columns: layout.points.map(({ name }) => Buffer.from(`${JSON.stringify(name)}:[`)),
  };
  openings.set(layout, opening);
  text.add(opening.series);
  text.time(time);
  text.add(unsynchronised ? UNSYNCHRONISED : OFFSETS);
  writeList(frames, (frame) => frame.time - time);
  text.add(SEQS);
  writeList(frames, (frame) => frame.seq);
  text.add(VALUES);
  const { start = 0, end = layout.points.length } = columns ?? {};
  for (let point = start; point < end; point++) {
    if (point > start) text.repeat(COMMA);
    text.add(opening.columns[point]);
    writeColumn(frames, point);
  }
  text.repeat(END_OF_OBJECT, 2);
}

function writeList(frames: readonly StoredFrame[], numberOf: (frame: StoredFrame) => number): void {
  for (let row = 0; row < frames.length; row++) {
    if (row > 0) text.repeat(COMMA);
    text.number(numberOf(frames[row]));
  }
}

function writeColumn(frames: readonly StoredFrame[], point: number): void {
  for (let row = 0; row < frames.length; row++) {
    const value = frames[row].values[point];
    if (Number.isFinite(value)) text.number(shortNumber(value));
    else text.add(NULL);
    text.repeat(row + 1 < frames.length ? COMMA : END_OF_LIST);
  }
}
