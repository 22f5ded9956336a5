import { MINUTE, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import type { LinkFaults } from '../frame.ts';

const MISSES_OF_A_DEAD_UNIT = 3;
const FIRST_REST: Milliseconds = 250;
const LONGEST_FREE_REST: Milliseconds = 5 * SECOND;
const LONGEST_REST: Milliseconds = 5 * MINUTE;
/** The shares of a bus's time that all its dead units may take, in short waits and in whole timeouts. */
const SHARE_FOR_SHORT_WAITS = 0.04;
const SHARE_FOR_WHOLE_WAITS = 0.02;
const LEAST_USUAL_WAIT: Milliseconds = 100;
const FIRST_USUAL_WAIT: Milliseconds = 150;
/** A slow reply is half forgotten after about 70 quick ones. */
const FADING = 0.99;

/** How a device has been answering, and so how much of the bus it may have. */
export class UnitRecord {
  readonly faults: { -readonly [Key in keyof LinkFaults]: number } = {
    timeouts: 0,
    damaged: 0,
    exceptions: 0,
    late: 0,
  };
  /** Requests running that got no sound reply. */
  misses = 0;
  /** The longest recent wait for a reply. Undefined until the first. */
  slowest: Milliseconds | undefined;
  /** How long its latest read kept others waiting. */
  cost: Milliseconds = 0;
  #lastMiss = 0;
  #lastWholeWait = 0;

  get isDead(): boolean {
    return this.misses >= MISSES_OF_A_DEAD_UNIT;
  }

  /** A reply that takes longer than this is unlikely to come. */
  get usualWait(): Milliseconds {
    if (this.slowest !== undefined) return Math.max(LEAST_USUAL_WAIT, 2 * this.slowest);
    return this.misses === 0 ? FIRST_USUAL_WAIT : LEAST_USUAL_WAIT;
  }

  answered(wait: Milliseconds): void {
    this.misses = 0;
    this.slowest = Math.max(wait, FADING * (this.slowest ?? 0));
  }

  missed(): void {
    this.#lastMiss = performance.now();
    if (++this.misses === 1) this.#lastWholeWait = this.#lastMiss;
  }

  /** Whether a dead unit must stay off the wire for now. */
  isResting(deadUnits: number): boolean {
    const rests = this.misses - MISSES_OF_A_DEAD_UNIT;
    const free = Math.min(LONGEST_FREE_REST, FIRST_REST * 2 ** rests);
    const owed = Math.min(LONGEST_REST, (this.cost * deadUnits) / SHARE_FOR_SHORT_WAITS);
    // A unit that used to answer may only have met a burst of noise.
    const mercy = this.slowest === undefined ? LONGEST_REST : 2 * FIRST_REST * 4 ** rests;
    return performance.now() - this.#lastMiss < Math.max(free, Math.min(owed, mercy));
  }

  /** Now and then a dead unit gets its whole timeout whoever waits, in case it is only slow. */
  claimWholeWait(timeout: Milliseconds, deadUnits: number): boolean {
    const now = performance.now();
    if (now - this.#lastWholeWait < (timeout * deadUnits) / SHARE_FOR_WHOLE_WAITS) return false;
    this.#lastWholeWait = now;
    return true;
  }
}
