import type { Milliseconds } from '../../foundation/duration.ts';
import { USUAL_TURNAROUND } from './plan.ts';

/** The serial line specification asks for 3.5 characters of silence, and 1.75 ms above 19,200 baud. */
const SILENT_CHARACTERS = 3.5;
const LEAST_SILENCE: Milliseconds = 1.75;
/** The characters of a request and its reply, besides the data. */
const RTU_OVERHEAD = 8 + 5;
const ASCII_OVERHEAD = 17 + 11;
/** A network may end in a serial line of unknown speed, so it gets what suits 9,600 baud. */
const SPARE_BYTES_ON_A_NETWORK = 24;

export interface LineSpeed {
  /** Given for a serial line, which needs silence between frames and time to carry them. */
  readonly characterTime?: Milliseconds;
  readonly isAscii?: boolean;
}

export function frameSilence({ characterTime }: LineSpeed): Milliseconds {
  return characterTime ? Math.max(LEAST_SILENCE, SILENT_CHARACTERS * characterTime) : 0;
}

/** How long the characters of a request and its reply take. */
export function carryingTime({ characterTime = 0, isAscii }: LineSpeed, dataBytes: number): Milliseconds {
  return characterTime * (isAscii ? ASCII_OVERHEAD + 2 * dataBytes : RTU_OVERHEAD + dataBytes);
}

/** The least time for which one read holds the line: its characters, and the silence before each of its frames. */
export function readTime(speed: LineSpeed, dataBytes: number, pause: Milliseconds = 0): Milliseconds {
  const silence = frameSilence(speed);
  return Math.max(silence, pause) + carryingTime(speed, dataBytes) + silence;
}

/** How many unused bytes take as long as one more request would. */
export function spareBytes(speed: LineSpeed, pause: Milliseconds = 0): number {
  if (!speed.characterTime) return SPARE_BYTES_ON_A_NETWORK;
  const byteTime = carryingTime(speed, 1) - carryingTime(speed, 0);
  return Math.floor((readTime(speed, 0, pause) + USUAL_TURNAROUND) / byteTime);
}
