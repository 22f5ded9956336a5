import type { Bytes } from '../../../foundation/byte-size.ts';

/** A message is a kind (1 byte), a transfer (8), a number (4, big-endian) and a body. */
export interface TransferMessage {
  readonly kind: (typeof KINDS)[number];
  /** The start of the file's SHA-256, in hex. It names a file and proves nothing. */
  readonly transfer: string;
  /** The file's size in an `offer`, an offset in a `want` or `chunk`, a `Ground` in a `refused`, or else 0. */
  readonly number: Bytes;
  /** `offer`: a token for this run of the sender. `want`: a length in decimal. `chunk`: data. Otherwise text. */
  readonly body: Buffer;
}

const KINDS = ['offer', 'chunk', 'want', 'busy', 'staged', 'refused'] as const;
/** No UTF-8 text starts with these bytes, so the topics stay free for commands in JSON. */
const FIRST_KIND = 0xf8;
const HEADER_BYTES = 13;

export const TRANSFER_DIGITS = 16;
export const MOST_CHUNK_BYTES: Bytes = 32 * 1024;

export function encode(kind: TransferMessage['kind'], transfer: string, number: Bytes, body: Buffer | string): Buffer {
  const header = Buffer.alloc(HEADER_BYTES, FIRST_KIND + KINDS.indexOf(kind));
  header.write(transfer, 1, 'hex');
  header.writeUInt32BE(number, 9);
  return Buffer.concat([header, Buffer.from(body)]);
}

/** Undefined for anything that is not ours. */
export function decode(payload: Buffer): TransferMessage | undefined {
  const kind = KINDS[payload[0] - FIRST_KIND];
  if (!kind || payload.length < HEADER_BYTES || payload.length > HEADER_BYTES + MOST_CHUNK_BYTES) return undefined;
  const body = payload.subarray(HEADER_BYTES);
  return { kind, transfer: payload.toString('hex', 1, 9), number: payload.readUInt32BE(9), body };
}
