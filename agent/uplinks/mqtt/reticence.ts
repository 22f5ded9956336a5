import { MINUTE, type Milliseconds } from '../../../foundation/duration.ts';
import type { Outcome } from '../channel.ts';

const GROWTH = 8;

/**
 * Some brokers hang up on what they deny, and a bad link looks the same. Whatever keeps failing therefore stands
 * back for longer each time, and leaves the link to the events.
 */
export class Reticence {
  readonly #longest: Milliseconds;
  #failures = 0;
  #until = 0;

  constructor(longest: Milliseconds) {
    this.#longest = longest;
  }

  get wait(): Milliseconds {
    return Math.max(0, this.#until - performance.now());
  }

  learn({ kind }: Outcome): void {
    this.#failures = kind === 'acknowledged' ? 0 : this.#failures + 1;
    if (kind === 'acknowledged' || (kind === 'interrupted' && this.#failures === 1)) return;
    this.standBack(Math.min(this.#longest, MINUTE * GROWTH ** (this.#failures - 1)));
  }

  standBack(span: Milliseconds): void {
    this.#until = Math.max(this.#until, performance.now() + span);
  }
}
