import { crc32 } from 'node:zlib';
import { Quality, type Reading } from '../../../drivers/frame.ts';
import { BitReader, BitWriter } from './bits.ts';
import { readValues, writeValues } from './column-codec.ts';
import type { CodedLayout } from './layouts.ts';
import { readSeries, writeSeries } from './series-codec.ts';

/** One layout's frames in a segment. `values` and `quality` hold frame after frame. */
export interface Block extends Reading {
  /** From the segment's first seq and first time. */
  readonly seqs: Int32Array;
  readonly times: Int32Array;
}

type Coding = Pick<CodedLayout, 'scalings'>;

const CHECKSUM_BYTES = 4;
/** It lasts, because V8 discards the compiled code for a class once the last of its objects is collected. */
const writer = new BitWriter();

/** SQLite does not notice a flipped bit inside a value, and one would turn all that follows into wrong readings. */
export function sealed(parts: readonly Uint8Array[]): Buffer {
  const data = Buffer.concat([new Uint8Array(CHECKSUM_BYTES), ...parts]);
  data.writeUInt32LE(crc32(data.subarray(CHECKSUM_BYTES)));
  return data;
}

/** Undefined if it is damaged. */
export function unsealed(data: Buffer): Buffer | undefined {
  const body = data.subarray(CHECKSUM_BYTES);
  return body.length > 0 && data.readUInt32LE() === crc32(body) ? body : undefined;
}

/** A header with the frames' order, their times and each column's size; then the columns, so that one can be read alone. */
export function encodeBlock({ seqs, times, values, quality }: Block, { scalings }: Coding): Buffer {
  // Drops what a block that failed may have left.
  writer.take();
  const qualities = new Int32Array(seqs.length);
  const good = new Float64Array(seqs.length);
  const integers = new Int32Array(seqs.length);
  const sizes = new Int32Array(scalings.length);
  for (let point = 0; point < scalings.length; point++) {
    let goodCount = 0;
    for (let frame = 0, at = point; frame < seqs.length; frame++, at += scalings.length) {
      qualities[frame] = quality[at];
      if (quality[at] === Quality.good) good[goodCount++] = values[at];
    }
    const start = writer.align();
    writeSeries(writer, qualities);
    writeValues(writer, good.subarray(0, goodCount), scalings[point], integers.subarray(0, goodCount));
    sizes[point] = writer.align() - start;
  }
  const columns = writer.take();
  writer.writeSized(seqs.length);
  for (const series of [seqs, times, sizes]) writeSeries(writer, series);
  return sealed([writer.take(), columns]);
}

export interface OpenBlock extends Pick<Block, 'seqs' | 'times'> {
  /** One point's quality in each frame, and its values in those frames where that is good. */
  column(point: number): { qualities: ArrayLike<number>; good: ArrayLike<number> };
}

/** Undefined if the block is damaged. */
export function openBlock(data: Buffer, { scalings }: Coding): OpenBlock | undefined {
  const body = unsealed(data);
  if (!body) return undefined;
  const header = new BitReader(body);
  const length = header.readSized();
  const seqs = readSeries(header, length);
  const times = readSeries(header, length);
  const sizes = readSeries(header, scalings.length);
  const starts = [header.byteOffset];
  for (const size of sizes) starts.push(starts[starts.length - 1] + size);
  return {
    seqs,
    times,
    column(point) {
      const reader = new BitReader(body, starts[point]);
      const qualities = readSeries(reader, length);
      let goodCount = 0;
      for (let frame = 0; frame < length; frame++) if (qualities[frame] === Quality.good) goodCount++;
      return { qualities, good: readValues(reader, goodCount, scalings[point]) };
    },
  };
}

/** With `points`, only those columns are filled in. Undefined if the block is damaged. */
export function decodeBlock(
  data: Buffer,
  { scalings }: Coding,
  points: Iterable<number> = scalings.keys(),
): Block | undefined {
  const block = openBlock(data, { scalings });
  if (!block) return undefined;
  const { seqs, times } = block;
  const values = new Float64Array(seqs.length * scalings.length).fill(Number.NaN);
  const quality = new Uint8Array(values.length);
  for (const point of points) {
    const { qualities, good } = block.column(point);
    for (let frame = 0, at = point, next = 0; frame < seqs.length; frame++, at += scalings.length) {
      quality[at] = qualities[frame];
      if (qualities[frame] === Quality.good) values[at] = good[next++];
    }
  }
  return { seqs, times, values, quality };
}
