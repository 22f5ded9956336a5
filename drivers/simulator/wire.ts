import { type Milliseconds, SECOND } from '../../foundation/duration.ts';
import type { Timers } from './timers.ts';

export interface WireSettings {
  readonly baud: number;
  /** With start, parity and stop bits. By default 10. */
  readonly characterBits?: number;
}

export interface SilenceViolation {
  readonly time: Milliseconds;
  /** The quiet before the request. Negative when it began while the wire was still busy. */
  readonly silence: Milliseconds;
}

interface Turn {
  readonly bytes: Buffer;
  /** When this many of the bytes have arrived. */
  readonly arrival: (count: number) => Milliseconds;
  readonly deliver: (bytes: Buffer) => void;
  delivered: number;
}

/** Only the end of a frame needs exact timers. */
const EXACT_TAIL: Milliseconds = 2;
const SILENT_CHARACTERS = 3.5;
/** The Modbus serial line specification fixes the silence above this speed. */
const FAST_BAUD = 19_200;
const FAST_SILENCE: Milliseconds = 1.75;
const ROUNDING: Milliseconds = 1e-6;
const MOST_VIOLATIONS_KEPT = 100;

/** A half-duplex serial line. Each byte's time is counted from the start of its frame, so late timers never add up. */
export class Wire {
  readonly characterTime: Milliseconds;
  /** The quiet that is due before each request. */
  readonly silence: Milliseconds;
  /** The latest ones. */
  readonly violations: SilenceViolation[] = [];
  violationCount = 0;
  readonly #timers: Timers;
  /** One timer serves all frames, so that their bytes keep their order however late it is. */
  readonly #queue: Turn[] = [];
  #busyUntil = Number.NEGATIVE_INFINITY;
  #isBetweenFrames = true;

  constructor({ baud, characterBits = 10 }: WireSettings, needsSilence: boolean, timers: Timers) {
    this.characterTime = (characterBits * SECOND) / baud;
    const silence = baud > FAST_BAUD ? FAST_SILENCE : SILENT_CHARACTERS * this.characterTime;
    this.silence = needsSilence ? silence : 0;
    this.#timers = timers;
  }

  /** How long the bytes already on their way will take. */
  get backlog(): Milliseconds {
    return Math.max(0, this.#busyUntil - this.#timers.now());
  }

  /** Takes bytes that the master writes now, and returns when the last of them arrives. */
  hear(length: number): Milliseconds {
    const time = this.#timers.now();
    const silence = time - this.#busyUntil;
    if (this.#isBetweenFrames && silence < this.silence - ROUNDING) {
      this.violationCount++;
      if (this.violations.push({ time, silence }) > MOST_VIOLATIONS_KEPT) this.violations.shift();
    }
    this.#isBetweenFrames = false;
    this.#busyUntil = Math.max(time, this.#busyUntil) + length * this.characterTime;
    return this.#busyUntil;
  }

  /** What the master writes next begins a new frame. */
  endFrame(): void {
    this.#isBetweenFrames = true;
  }

  /** Carries bytes to the master from `earliest`, or when the wire is free, and hands each over once it has arrived. */
  carry(bytes: Buffer, earliest: Milliseconds, deliver: (bytes: Buffer) => void): void {
    const start = Math.max(earliest, this.#busyUntil);
    const arrival = (count: number): Milliseconds => start + count * this.characterTime;
    this.#busyUntil = arrival(bytes.length);
    this.endFrame();
    const turn = { bytes, arrival, deliver, delivered: 0 };
    if (this.#queue.push(turn) === 1) this.#awaitNextByte();
  }

  #awaitNextByte(): void {
    const turn = this.#queue[0];
    const { bytes, arrival, delivered } = turn;
    const handOver = (): void => {
      const now = this.#timers.now();
      while (turn.delivered < bytes.length && arrival(turn.delivered + 1) <= now) turn.delivered++;
      if (turn.delivered === bytes.length) this.#queue.shift();
      if (this.#queue.length > 0) this.#awaitNextByte();
      turn.deliver(bytes.subarray(delivered, turn.delivered));
    };
    const isNearEnd = arrival(bytes.length) - arrival(delivered + 1) < EXACT_TAIL;
    this.#timers.at(arrival(delivered + 1), handOver, isNearEnd);
  }
}
