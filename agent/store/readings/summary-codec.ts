import { DAY, HOUR, MINUTE, type Milliseconds } from '../../../foundation/duration.ts';
import { type Block, sealed, unsealed } from './block-codec.ts';

/** What a device read during some minutes. Each array has an entry for each point; those of a count of 0 are NaN. */
export interface Summary {
  /** Of its first frame. */
  readonly time: number;
  readonly count: Uint32Array;
  readonly min: Float64Array;
  readonly mean: Float64Array;
  readonly max: Float64Array;
}

/** The shortest of these that holds enough frames is used, or a slow device's summaries would outweigh its readings. */
const SPANS: readonly Milliseconds[] = [15 * MINUTE, HOUR, 6 * HOUR, DAY];
const LEAST_FRAMES = 12;
const TIME_BYTES = 4;
const POINT_BYTES = 26;

export function emptySummary(time: number, pointCount: number): Summary {
  const missing = (): Float64Array => new Float64Array(pointCount).fill(Number.NaN);
  return { time, count: new Uint32Array(pointCount), min: missing(), mean: missing(), max: missing() };
}

/** Pools `count` readings with those that a point of the summary already has. */
export function pool(into: Summary, point: number, count: number, min: number, mean: number, max: number): void {
  const isFirst = into.count[point] === 0;
  into.count[point] += count;
  if (isFirst || min < into.min[point]) into.min[point] = min;
  if (isFirst || max > into.max[point]) into.max[point] = max;
  if (isFirst) into.mean[point] = mean;
  else into.mean[point] += ((mean - into.mean[point]) * count) / into.count[point];
}

export function poolValues(into: Summary, values: Float64Array, start = 0): void {
  for (let point = 0; point < into.count.length; point++) {
    const value = values[start + point];
    if (!Number.isNaN(value)) pool(into, point, 1, value, value, value);
  }
}

/** The period by which a block of so many frames over so long is summarised. Each divides the longer ones. */
export function summarySpan(length: Milliseconds, frames: number): Milliseconds {
  const interval = length / Math.max(1, frames - 1);
  return SPANS.find((candidate) => candidate >= LEAST_FRAMES * interval) ?? DAY;
}

/** Times in the result count from `firstTime`, as the block's do. */
export function summariseBlock({ times, values }: Block, firstTime: number): Buffer {
  const pointCount = values.length / times.length;
  const span = summarySpan(times[times.length - 1] - times[0], times.length);
  const summaries = new Map<number, Summary>();
  for (const [frame, time] of times.entries()) {
    const period = Math.floor((firstTime + time) / span);
    const summary = summaries.get(period) ?? emptySummary(time, pointCount);
    summaries.set(period, summary);
    poolValues(summary, values, frame * pointCount);
  }
  return sealed([...summaries.values()].map(encodeSummary));
}

function encodeSummary({ time, count, min, mean, max }: Summary): Buffer {
  const data = Buffer.alloc(TIME_BYTES + count.length * POINT_BYTES);
  for (let point = 0, at = data.writeInt32LE(time); point < count.length; point++) {
    at = data.writeUInt16LE(count[point], at);
    at = data.writeDoubleLE(min[point], at);
    at = data.writeDoubleLE(mean[point], at);
    at = data.writeDoubleLE(max[point], at);
  }
  return data;
}

/** None if they are damaged. */
export function* decodeSummaries(data: Buffer, pointCount: number, firstTime: number): Generator<Summary> {
  const body = unsealed(data);
  for (let at = 0; body && at < body.length; ) {
    const summary = emptySummary(firstTime + body.readInt32LE(at), pointCount);
    at += TIME_BYTES;
    for (let point = 0; point < pointCount; point++, at += POINT_BYTES) {
      summary.count[point] = body.readUInt16LE(at);
      summary.min[point] = body.readDoubleLE(at + 2);
      summary.mean[point] = body.readDoubleLE(at + 10);
      summary.max[point] = body.readDoubleLE(at + 18);
    }
    yield summary;
  }
}

/** `time` and `until`, when the next summary or else the segment ends, count from the segment's first time. */
export type ExtremesTaker = (time: number, until: number, count: number, min: number, max: number) => void;

/** One point's part in each summary of an unsealed `body` that has readings of it. Allocates nothing. */
export function readExtremes(body: Buffer, pointCount: number, point: number, end: number, take: ExtremesTaker): void {
  const size = TIME_BYTES + pointCount * POINT_BYTES;
  for (let start = 0; start < body.length; start += size) {
    const at = start + TIME_BYTES + point * POINT_BYTES;
    const until = start + size < body.length ? body.readInt32LE(start + size) : end;
    const count = body.readUInt16LE(at);
    if (count > 0) take(body.readInt32LE(start), until, count, body.readDoubleLE(at + 2), body.readDoubleLE(at + 18));
  }
}
