import { MINUTE } from '../../foundation/duration.ts';

/** These three are shares of the overflow level. */
const EMPTY = 0.02;
const JUMP = 0.06;
const PROOF_OF_LIFE = 0.05;
/** No well fills or empties in less time. */
const QUICKEST_FILL = 4 * MINUTE;
const FROZEN_WHILE_PUMPING = MINUTE;
/** A coarse meter may rest on one value while little flows in. */
const FROZEN_AT_REST = 15 * MINUTE;

/** Decides whether a level reading can be believed. */
export class LevelGuard {
  doubt?: 'dropout' | 'frozen';
  /** The reading differs from the one before, so the meter is alive. */
  hasMoved = false;
  /** The reading does not continue the one before. */
  hasJumped = false;
  readonly #height: number;
  #level = Number.NaN;
  #time = Number.NaN;
  #flatFor = 0;
  #pumpedFor = 0;
  #leap?: { readonly to: number; readonly direction: number };

  constructor(overflow: number) {
    this.#height = overflow;
  }

  /** A pump has run, and the reading has not answered. */
  get ignoresPumps(): boolean {
    return this.#pumpedFor >= FROZEN_WHILE_PUMPING;
  }

  see(time: number, level: number, isPumping: boolean): void {
    const step = level - this.#level;
    const elapsed = time - this.#time;
    const wasStuck = this.#flatFor >= FROZEN_WHILE_PUMPING || this.#level <= EMPTY * this.#height;
    this.hasMoved = Math.abs(step) > 0;
    this.hasJumped = Math.abs(step) > this.#height * (JUMP + elapsed / QUICKEST_FILL);
    this.#flatFor = step === 0 ? this.#flatFor + elapsed : 0;
    this.#pumpedFor = step === 0 ? this.#pumpedFor + (isPumping ? elapsed : 0) : 0;
    this.#level = level;
    this.#time = time;

    if (this.hasJumped) {
      const isReturn = this.#leap ? this.#leap.direction !== Math.sign(step) : wasStuck;
      this.#leap = isReturn ? undefined : { to: level, direction: Math.sign(step) };
    } else if (this.#leap && Math.abs(level - this.#leap.to) > PROOF_OF_LIFE * this.#height) this.#leap = undefined;

    if (this.#leap || level <= EMPTY * this.#height) this.doubt = 'dropout';
    else this.doubt = this.ignoresPumps || this.#flatFor >= FROZEN_AT_REST ? 'frozen' : undefined;
  }
}
