import { type Frame, Quality } from '../../drivers/frame.ts';
import { MINUTE, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import type { PointAddress } from '../polling/point-catalog.ts';
import { type StateKeeper, saveDelay } from '../store/saved-states.ts';
import { Counter, type CounterState } from './counter.ts';

/** A slower device's value stands in until its next poll is this many intervals overdue. */
const HOLD_INTERVALS = 2.5;
const SAVE_AFTER_CHANGE: Milliseconds = 5 * SECOND;
const SAVE_ANYWAY: Milliseconds = 5 * MINUTE;

/** The latest value of one operand of the derived points. */
export class OperandReading {
  readonly address: PointAddress;
  readonly #counter?: Counter;
  readonly #stateName: string;
  readonly #states?: StateKeeper;
  #value = Number.NaN;
  #quality: number = Quality.stale;
  #seenAt = -Infinity;
  /** The wall clock less the steady one, which starts afresh at the wall time with each run. */
  #skew = 0;
  #saved = { at: -Infinity, mark: Number.NaN, bytes: 0 };

  constructor(address: PointAddress, window: Milliseconds | undefined, states?: StateKeeper) {
    this.address = address;
    this.#states = states;
    // A count in another unit or scale is another counter.
    this.#stateName = `counter ${JSON.stringify([address.name, address.unit, address.wrapsAt, window])}`;
    if (!window) return;
    const saved = states?.load(this.#stateName) as { state: CounterState; skew: number } | undefined;
    this.#counter = new Counter(window, address, saved?.state);
    this.#counter.shift(saved?.skew ?? 0);
  }

  see({ values, quality, time, steadyTime }: Frame): void {
    this.#value = values[this.address.index];
    this.#quality = quality[this.address.index];
    this.#seenAt = steadyTime;
    this.#skew = time - steadyTime;
    if (!this.#counter || this.#quality !== Quality.good) return;
    this.#value = this.#counter.take(steadyTime, this.#value);
    if (Number.isNaN(this.#value)) this.#quality = Quality.stale;
    const least = this.#counter.state.mark === this.#saved.mark ? SAVE_ANYWAY : SAVE_AFTER_CHANGE;
    if (steadyTime - this.#saved.at >= saveDelay(this.#saved.bytes, least)) this.save();
  }

  qualityAt(time: number): number {
    return time - this.#seenAt > HOLD_INTERVALS * this.address.every + SECOND ? Quality.stale : this.#quality;
  }

  valueAt(time: number): number {
    return this.qualityAt(time) === Quality.good ? this.#value : Number.NaN;
  }

  save(): void {
    if (!this.#counter || !this.#states) return;
    const { state } = this.#counter;
    this.#saved = {
      at: this.#seenAt,
      mark: state.mark,
      bytes: this.#states.save(this.#stateName, { state, skew: this.#skew }),
    };
  }
}
