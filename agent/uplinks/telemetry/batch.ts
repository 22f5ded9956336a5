import type { Bytes } from '../../../foundation/byte-size.ts';

/** One message's worth of telemetry. */
export interface Piece {
  readonly payload: string | Buffer;
  /** The same readings as two messages. Undefined for a single value. */
  halves(): [Piece, Piece] | undefined;
}

export interface Batch {
  readonly pieces: Piece[];
  /** Where the cursor goes once every piece is acknowledged. */
  readonly through: number;
  /** Nothing more was waiting, so it pays to gather for a while. */
  readonly caughtUp: boolean;
}

/** Turns stored frames into batches, each frame once and in order, starting at the cursor. */
export interface BatchSource {
  /** Does a bounded amount of work. `unfinished` asks to be called again; undefined means no news. */
  next(about: Bytes): Batch | 'unfinished' | undefined;
  /** Whether about so much could be sent now. */
  hasWaiting?(bytes: Bytes): boolean;
}

/** What every message says of where it comes from. */
export interface Origin {
  readonly gateway: string;
  readonly journal: string;
}

/** Frames asked of the store at a time. */
export const FRAMES_PER_READ = 256;

export function halve<Item>(items: readonly Item[]): [Item[], Item[]] {
  const middle = Math.ceil(items.length / 2);
  return [items.slice(0, middle), items.slice(middle)];
}
