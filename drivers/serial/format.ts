import type { Milliseconds } from '../../foundation/duration.ts';
import { Quality, type Reading } from '../frame.ts';

export interface Sink {
  /** One message of this device. A point that the message does not carry has the quality `timeout`. */
  onMessage(reading: Reading): void;
  /** Something came that cannot be used. The reason is a clause for an operator. */
  onDamage(reason: string): void;
}

/** Finds one device's messages in a stream of bytes, in bounded memory. */
export interface Parser {
  push(bytes: Buffer, time: Milliseconds): void;
  /** No more of the answer will come. */
  end?(): void;
}

export interface Start {
  /** Whether the first byte is known to begin a message. */
  readonly isAligned: boolean;
  /** What was just sent, which an adapter may hand back. */
  readonly echo?: Buffer;
}

export interface Format {
  /** What every message starts with, where that tells this device's messages from a neighbour's. */
  readonly mark: string;
  parser(sink: Sink, start: Start): Parser;
}

export function missingReading(length: number, quality: number, problem?: string): Reading {
  return { values: new Float64Array(length).fill(Number.NaN), quality: new Uint8Array(length).fill(quality), problem };
}

/** Gives the points that no message carried their reason. */
export function explainGaps({ values, quality }: Reading, cause: number, problem: string): Reading {
  if (!quality.includes(Quality.timeout)) return { values, quality };
  return { values, quality: quality.map((code) => (code === Quality.timeout ? cause : code)), problem };
}

/** Some of a line, fit for a log. */
export function quote(line: string): string {
  return `"${line.slice(0, 60).replace(/[^ -~]/g, '?')}"`;
}
