import type { ReadRequest } from './request.ts';

/**
 * What arriving bytes amount to: the reply to the latest request, as an RTU frame with its CRC; `nothing` for that
 * request yet; a `repeat` of the unit's last frame, which may be a duplicate and leaves the request unanswered;
 * `noise`, which was dropped; or a `broken` stream, which only a new connection mends.
 */
export type Received = Buffer | 'nothing' | 'repeat' | 'noise' | 'broken';

/** How messages stand in a byte stream, and which request a reply belongs to. No I/O. */
export interface Framing {
  /** Sees each sound reply that is dropped as late or duplicated, as an RTU frame. */
  onDropped?: (frame: Buffer) => void;
  /** A read that must be answered first, if the reply to `request` could be confused with one that is overdue. */
  probeBefore(request: ReadRequest): ReadRequest | undefined;
  /** The wire bytes of a request, given as an RTU frame. It becomes the latest request. */
  wrap(request: ReadRequest, frame: Buffer, purpose: Purpose): Uint8Array;
  receive(bytes: Buffer): Received;
  /** The connection is gone, and any half-received frame with it. */
  reset(): void;
}

/** The data in a probe's reply is never used. */
export type Purpose = 'read' | 'probe';
