import type { Frame } from '../../drivers/frame.ts';
import { SECOND } from '../../foundation/duration.ts';
import { feedOf, type PointAddress } from '../polling/point-catalog.ts';

/** One lost reply is not blindness. */
const MISSED_POLLS = 3;

/** Whether a monitor gets the readings that it needs. */
export class Sight {
  /** The inputs, then the gate if there is one. */
  readonly #points: readonly PointAddress[];
  readonly #inputCount: number;
  readonly #lastGood: Float64Array;
  readonly #isLost: boolean[];
  #gateValue = Number.NaN;

  constructor(inputs: readonly PointAddress[], gate?: PointAddress) {
    this.#points = gate ? [...inputs, gate] : inputs;
    this.#inputCount = inputs.length;
    this.#lastGood = new Float64Array(this.#points.length).fill(-Infinity);
    this.#isLost = this.#points.map(() => false);
  }

  see(frame: Frame): void {
    for (let at = 0; at < this.#points.length; at++) {
      const { feed, index, every } = this.#points[at];
      if (feed !== feedOf(frame)) continue;
      const value = frame.values[index];
      if (!Number.isNaN(value)) {
        this.#lastGood[at] = frame.steadyTime;
        if (at === this.#inputCount) this.#gateValue = value;
      }
      this.#isLost[at] = frame.steadyTime - this.#lastGood[at] >= MISSED_POLLS * Math.max(every, SECOND);
    }
  }

  /** Some detectors score on the inputs that are left. `lacksScore` says that this one does not. */
  isBlind(lacksScore: boolean): boolean {
    const isAtRest = this.#gateValue === 0 && !this.#isLost[this.#inputCount];
    if (isAtRest) return false;
    return lacksScore ? this.#isLost.includes(true) : this.#isLost.slice(0, this.#inputCount).every(Boolean);
  }
}
