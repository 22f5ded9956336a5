import type { Milliseconds } from '../../foundation/duration.ts';

const SLOTS = 200;

export interface Peaks {
  readonly times: Float64Array;
  readonly scores: Float64Array;
  /** Each score is the highest of a stretch this long. 0 while every score is kept. */
  readonly step: Milliseconds;
}

/** Scores in a fixed space. When it is full, it keeps the higher of each two, or at `longestStep` forgets the oldest. */
export class PeakScores {
  longestStep: Milliseconds = Infinity;
  interval: Milliseconds = 1;
  readonly #times = new Float64Array(SLOTS);
  readonly #scores = new Float64Array(SLOTS);
  #count = 0;
  #step = 0;
  #slotEnd = -Infinity;

  add(time: number, score: number): void {
    if (time >= this.#slotEnd) {
      if (this.#count === SLOTS) this.#makeRoom();
      this.#slotEnd = time + this.#step;
      this.#count++;
    } else if (score <= this.#scores[this.#count - 1]) return;
    this.#times[this.#count - 1] = time;
    this.#scores[this.#count - 1] = score;
  }

  /** A copy, with `shift` added to the times. */
  list(shift = 0): Peaks {
    const times = this.#times.slice(0, this.#count).map((time) => time + shift);
    return { times, scores: this.#scores.slice(0, this.#count), step: this.#step };
  }

  reset(to?: Peaks): void {
    this.#times.set(to?.times ?? []);
    this.#scores.set(to?.scores ?? []);
    this.#count = to?.times.length ?? 0;
    this.#step = to?.step ?? 0;
    this.#slotEnd = -Infinity;
  }

  #makeRoom(): void {
    const doubled = 2 * Math.max(this.#step, this.interval);
    if (doubled > this.longestStep) {
      this.#times.copyWithin(0, 1);
      this.#scores.copyWithin(0, 1);
      this.#count--;
      return;
    }
    this.#step = doubled;
    this.#count = SLOTS / 2;
    for (let slot = 0; slot < this.#count; slot++) {
      const higher = 2 * slot + Number(this.#scores[2 * slot + 1] > this.#scores[2 * slot]);
      this.#times[slot] = this.#times[higher];
      this.#scores[slot] = this.#scores[higher];
    }
  }
}
