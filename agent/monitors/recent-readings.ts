const KEPT = 20;

/** The last few good readings of one input, for an alarm's evidence. */
export class RecentReadings {
  readonly #times = new Float64Array(KEPT);
  readonly #values = new Float64Array(KEPT);
  #count = 0;

  add(time: number, value: number): void {
    this.#times[this.#count % KEPT] = time;
    this.#values[this.#count % KEPT] = value;
    this.#count++;
  }

  /** Oldest first. */
  list(): [time: string, value: number][] {
    const length = Math.min(this.#count, KEPT);
    return Array.from({ length }, (_, index) => {
      const slot = (this.#count - length + index) % KEPT;
      return [new Date(this.#times[slot]).toISOString(), this.#values[slot]];
    });
  }
}
