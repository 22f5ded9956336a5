import type { Milliseconds } from '../../foundation/duration.ts';
import { Quality, type Reading } from '../frame.ts';
import type { ModbusPoint } from '../modbus/point.ts';
import { PointDecoder } from '../modbus/point-decoder.ts';
import { CHECKSUM_WIDTH, type Checksum, checksumOf } from './checksum.ts';
import { type Format, missingReading, type Parser, type Sink, type Start } from './format.ts';

export interface BinaryPoint {
  /** From 0, the first start byte. */
  readonly byte: number;
  /** A single byte is widened to 16 bits before it is decoded. */
  readonly narrow?: 'int8' | 'uint8';
  /** The value as if it stood in registers from address 0. */
  readonly register: ModbusPoint;
}

export interface BinaryLayout {
  readonly start: Buffer;
  /** Of the whole frame, which ends with its checksum, low byte first. */
  readonly length: number;
  readonly checksum: Checksum;
  readonly checksumFrom: number;
  /** A silence this long is never inside a frame. */
  readonly gap: Milliseconds;
}

export function binaryFormat(layout: BinaryLayout, points: readonly BinaryPoint[]): Format {
  const decoders = points.map(({ register }, index) => new PointDecoder(register, index, 0));
  const word = Buffer.alloc(2);
  const decode = (frame: Buffer): Reading => {
    const reading = missingReading(points.length, Quality.invalid);
    for (const [index, { byte, narrow }] of points.entries()) {
      if (narrow) word.writeInt16BE(narrow === 'int8' ? frame.readInt8(byte) : frame[byte]);
      decoders[index].decode(narrow ? word : frame.subarray(byte), reading);
    }
    return reading;
  };
  return { mark: layout.start.toString('latin1'), parser: (sink, start) => frameFinder(layout, decode, sink, start) };
}

/**
 * Start bytes also occur in data, and one byte of checksum passes by chance. So a frame counts only where one is due:
 * after a sound frame. To find that place again takes a sound frame that ends at a silence, or two in a row
 * that no other alignment explains.
 */
function frameFinder(layout: BinaryLayout, decode: (frame: Buffer) => Reading, sink: Sink, from: Start): Parser {
  const { start, length, checksum, checksumFrom, gap } = layout;
  const width = CHECKSUM_WIDTH[checksum];
  let { isAligned, echo } = from;
  let pending: Buffer = Buffer.alloc(0);
  let lastTime = 0;
  let heard = 0;

  function isFrame(at: number): boolean {
    if (at < 0 || start.some((byte, index) => pending[at + index] !== byte)) return false;
    const sumAt = at + length - width;
    if (width === 0) return true;
    return pending.readUIntLE(sumAt, width) === checksumOf(checksum, pending.subarray(at + checksumFrom, sumAt));
  }

  function isOnlyAlignment(at: number): boolean {
    if (!isFrame(at) || !isFrame(at + length)) return false;
    for (let shift = 1; shift < length; shift++) if (isFrame(at + shift)) return false;
    return true;
  }

  return {
    push(bytes, time) {
      if (pending.length > 0 && time - lastTime > gap) {
        isAligned = isFrame(pending.length - length);
        pending = Buffer.alloc(0);
      }
      lastTime = time;
      heard += bytes.length;
      pending = Buffer.concat([pending, bytes]);
      if (echo && pending.subarray(0, echo.length).equals(echo.subarray(0, pending.length))) {
        if (pending.length < echo.length) return;
        pending = pending.subarray(echo.length);
      }
      echo = undefined;

      let at = 0;
      while (pending.length - at >= (isAligned ? length : 2 * length)) {
        if (isAligned ? isFrame(at) : isOnlyAlignment(at)) {
          if (isAligned) sink.onMessage(decode(pending.subarray(at, at + length)));
          isAligned = true;
          at += length;
        } else {
          isAligned = false;
          at++;
        }
      }
      pending = pending.subarray(at);
      if (!isAligned) sink.onDamage('the bytes make no frame with the right start and checksum');
    },
    // What was dropped as an echo may have been the start of the answer. Only a checksum can show that.
    end() {
      if (!from.echo || width === 0 || !isAligned || heard !== length || pending.length === 0) return;
      pending = Buffer.concat([from.echo, pending]);
      if (pending.length === length && isFrame(0)) sink.onMessage(decode(pending));
    },
  };
}
