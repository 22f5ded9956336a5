import { HOUR, type Milliseconds } from '../../foundation/duration.ts';
import type { Outcome } from './channel.ts';

/** A bad link also hangs up, so size is blamed only after this many times in a row. */
const HANG_UPS_TO_BLAME_SIZE = 3;
/** A limit is tried again after this long, since someone may have raised it. */
const MEMORY: Milliseconds = HOUR;

/** Learns what size of message the far end will not take, so that a shorter form can go instead. */
export class SizeLimit {
  #tooLarge = Infinity;
  #learntAt = 0;
  #largestTaken = 0;
  #hangUps = 0;

  allows(payload: string): boolean {
    return Buffer.byteLength(payload) < this.#tooLarge || performance.now() - this.#learntAt > MEMORY;
  }

  learn(payload: string, outcome: Outcome): void {
    const bytes = Buffer.byteLength(payload);
    if (outcome.kind === 'acknowledged') {
      this.#largestTaken = Math.max(this.#largestTaken, bytes);
      this.#hangUps = 0;
    }
    if (outcome.kind === 'hung-up' && bytes > this.#largestTaken) this.#hangUps++;
    if (outcome.kind === 'too-large' || this.#hangUps >= HANG_UPS_TO_BLAME_SIZE) {
      this.#tooLarge = bytes;
      this.#learntAt = performance.now();
      this.#hangUps = 0;
    }
  }
}
