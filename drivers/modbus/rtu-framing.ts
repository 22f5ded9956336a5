import { crc16 } from './crc.ts';
import type { Framing, Purpose, Received } from './framing.ts';
import { ReplyMatcher } from './reply-matcher.ts';
import { EXCEPTION_FLAG, type ReadRequest } from './request.ts';

/** Unit id, function code, and the byte count or exception code. */
const HEADER = 3;
const CRC = 2;
const EMPTY: Buffer = Buffer.alloc(0);

/** Modbus RTU. USB adapters blur the silences between frames, so a reply is found by its header and CRC instead. */
export class RtuFraming extends ReplyMatcher implements Framing {
  #sent = EMPTY;
  #pending = EMPTY;

  get pendingBytes(): number {
    return this.#pending.length;
  }

  wrap(request: ReadRequest, frame: Buffer, purpose: Purpose): Uint8Array {
    this.add(request, frame[1], purpose);
    this.#sent = frame;
    this.#pending = EMPTY;
    return frame;
  }

  receive(bytes: Buffer): Received {
    let rest = this.#pending.length > 0 ? Buffer.concat([this.#pending, bytes]) : bytes;
    let reply: Buffer | 'repeat' | undefined;
    let sawNoise = false;
    while (rest.length >= HEADER) {
      // Some adapters echo the request, and an echo, or its first bytes, can pass for a reply.
      const overlap = Math.min(rest.length, this.#sent.length);
      if (overlap > 0 && rest.compare(this.#sent, 0, overlap, 0, overlap) === 0) {
        if (overlap < this.#sent.length) break;
        rest = rest.subarray(overlap);
        continue;
      }
      if (this.expects(rest[0], rest[1], rest[2])) {
        const length = HEADER + (rest[1] & EXCEPTION_FLAG ? 0 : rest[2]) + CRC;
        if (rest.length < length) break;
        const frame = rest.subarray(0, length);
        if (crc16(frame) === 0) {
          const verdict = this.match(frame);
          if (verdict !== 'nothing' && !Buffer.isBuffer(reply)) reply = verdict;
          rest = rest.subarray(length);
          continue;
        }
      }
      sawNoise = true;
      rest = rest.subarray(1);
    }
    this.#pending = rest;
    return reply ?? (sawNoise ? 'noise' : 'nothing');
  }

  /** Requests stay unanswered: the units know nothing of a reopened port. */
  reset(): void {
    this.#pending = EMPTY;
  }
}
