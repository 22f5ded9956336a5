const LEAST_ROOM = 256;

/**
 * Numbers gathered without knowing how many will come. A buffer that is outgrown is transferred, which frees it at once,
 * and room that was never written takes no memory.
 */
export class NumberList {
  #values = new Float64Array(0);
  #length = 0;

  set(index: number, value: number): void {
    if (index >= this.#values.length) this.#resize(Math.max(LEAST_ROOM, 2 * index));
    while (this.#length <= index) this.#values[this.#length++] = Number.NaN;
    this.#values[index] = value;
  }

  /** Hands the numbers over and forgets them. What was never set is NaN. */
  take(length: number): Float64Array {
    this.#resize(length);
    const all = this.#values.fill(Number.NaN, this.#length);
    this.#values = new Float64Array(0);
    this.#length = 0;
    return all;
  }

  #resize(length: number): void {
    this.#values = new Float64Array(this.#values.buffer.transfer(length * Float64Array.BYTES_PER_ELEMENT));
  }
}
