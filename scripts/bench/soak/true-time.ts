import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { MINUTE, type Milliseconds } from '../../../foundation/duration.ts';

export const START = Date.UTC(2027, 0, 4);
export const POLL_EVERY: Milliseconds = 2 * MINUTE;

/** The simulated time, which the gateway moves on and the plant follows. A file, unlike a message, cannot arrive late. */
export class TrueTime {
  readonly #file: number;
  readonly #time = Float64Array.of(START);

  constructor(folder: string) {
    this.#file = openSync(join(folder, 'time'), constants.O_RDWR | constants.O_CREAT);
  }

  get(): number {
    readSync(this.#file, this.#time, 0, 8, 0);
    return this.#time[0];
  }

  set(time: number): void {
    this.#time[0] = time;
    writeSync(this.#file, this.#time, 0, 8, 0);
  }

  close(): void {
    closeSync(this.#file);
  }
}
