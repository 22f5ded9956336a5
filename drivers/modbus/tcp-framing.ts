import { withCrc } from './crc.ts';
import type { Framing, Received } from './framing.ts';
import type { ReadRequest } from './request.ts';

/** Transaction id, protocol id and length, two bytes each. The length covers the unit id and the PDU. */
const HEADER = 6;
const SHORTEST_BODY = 3;
const LONGEST_BODY = 254;
const CRC = 2;
const MOST_OVERDUE = 4095;
const EMPTY: Buffer = Buffer.alloc(0);

/** Modbus TCP. A reply names its request by id, but has no checksum: any stray byte condemns the connection. */
export class TcpFraming implements Framing {
  /** Unanswered ids before the latest, oldest first. An id is not used again while its reply may still come. */
  readonly #overdue = new Set<number>();
  #latestId = 0;
  /** Kept out of the set, whose every change would leave garbage that only a full collection frees. */
  #owesLatest = false;
  #pending = EMPTY;
  onDropped: Framing['onDropped'];

  get pendingBytes(): number {
    return this.#pending.length;
  }

  probeBefore(): undefined {
    return undefined;
  }

  wrap(_request: ReadRequest, frame: Buffer): Uint8Array {
    if (this.#owesLatest) this.#overdue.add(this.#latestId);
    // With no reply owed, leftover bytes cannot be the start of one.
    if (this.#overdue.size === 0) this.#pending = EMPTY;
    do this.#latestId = (this.#latestId + 1) & 0xffff;
    while (this.#overdue.has(this.#latestId));
    this.#owesLatest = true;
    if (this.#overdue.size > MOST_OVERDUE) {
      const [oldest] = this.#overdue;
      this.#overdue.delete(oldest);
    }

    const bodyLength = frame.length - CRC;
    const message = Buffer.allocUnsafe(HEADER + bodyLength);
    message.writeUInt16BE(this.#latestId, 0);
    message.writeUInt16BE(0, 2);
    message.writeUInt16BE(bodyLength, 4);
    frame.copy(message, HEADER, 0, bodyLength);
    return message;
  }

  receive(bytes: Buffer): Received {
    const stream = this.#pending.length > 0 ? Buffer.concat([this.#pending, bytes]) : bytes;
    let reply: Buffer | undefined;
    let start = 0;
    while (stream.length - start >= HEADER) {
      const id = stream.readUInt16BE(start);
      const protocol = stream.readUInt16BE(start + 2);
      const bodyLength = stream.readUInt16BE(start + 4);
      if (protocol !== 0 || bodyLength < SHORTEST_BODY || bodyLength > LONGEST_BODY) return 'broken';
      const end = start + HEADER + bodyLength;
      if (end > stream.length) break;
      const frame = withCrc(stream.subarray(start + HEADER, end));
      if (this.#owesLatest && id === this.#latestId) {
        this.#owesLatest = false;
        reply = frame;
      } else {
        this.#overdue.delete(id);
        this.onDropped?.(frame);
      }
      start = end;
    }
    this.#pending = start === stream.length ? EMPTY : stream.subarray(start);
    // Bytes left after a reply may have been pushed out by stray ones inside it.
    if (reply) return this.#pending.length > 0 ? 'broken' : reply;
    return 'nothing';
  }

  reset(): void {
    this.#overdue.clear();
    this.#owesLatest = false;
    this.#pending = EMPTY;
  }
}
