import { withCrc } from './crc.ts';
import type { Framing, Purpose, Received } from './framing.ts';
import { ReplyMatcher } from './reply-matcher.ts';
import { EXCEPTION_FLAG, type ReadRequest } from './request.ts';

const CRC = 2;
/** Unit id, function code, and the byte count or exception code. */
const HEADER = 3;
const LONGEST_LINE = 513;
const SOUND_LINE = /^:((?:[0-9A-F]{2}){4,})\r\n$/i;

/** Modbus ASCII: a colon, the bytes and their LRC in hexadecimal, and CR LF. */
export class AsciiFraming extends ReplyMatcher implements Framing {
  #sent = '';
  #pending = '';

  get pendingBytes(): number {
    return this.#pending.length;
  }

  wrap(request: ReadRequest, frame: Buffer, purpose: Purpose): Uint8Array {
    this.add(request, frame[1], purpose);
    const body = frame.subarray(0, -CRC);
    this.#sent = `:${Buffer.of(...body, lrc(body))
      .toString('hex')
      .toUpperCase()}\r\n`;
    this.#pending = '';
    return Buffer.from(this.#sent, 'latin1');
  }

  receive(bytes: Buffer): Received {
    const pieces = (this.#pending + bytes.toString('latin1')).split(/(?=:)|(?<=\n)/);
    const last = pieces.at(-1) ?? '';
    const isUnfinished = last.startsWith(':') && !last.endsWith('\n') && last.length < LONGEST_LINE;
    this.#pending = isUnfinished ? last : '';
    if (isUnfinished) pieces.pop();

    let received: Received = 'nothing';
    for (const piece of pieces) {
      // Some adapters echo the request.
      if (piece === this.#sent) continue;
      const frame = frameOf(piece);
      const verdict = frame ? this.match(frame) : 'noise';
      if (verdict !== 'nothing' && !Buffer.isBuffer(received)) received = verdict;
    }
    return received;
  }

  reset(): void {
    this.#pending = '';
  }
}

/** The LRC of a body that ends in its own LRC is 0. */
function lrc(bytes: Uint8Array): number {
  return -bytes.reduce((sum, byte) => sum + byte, 0) & 0xff;
}

function frameOf(line: string): Buffer | undefined {
  const hex = line.length <= LONGEST_LINE && SOUND_LINE.exec(line)?.[1];
  if (!hex) return undefined;
  const bytes = Buffer.from(hex, 'hex');
  const body = bytes.subarray(0, -1);
  const length = HEADER + (body[1] & EXCEPTION_FLAG ? 0 : body[2]);
  return lrc(bytes) === 0 && body.length === length ? withCrc(body) : undefined;
}
