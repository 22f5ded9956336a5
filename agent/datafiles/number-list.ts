const BLOCK = 1024;

/** Numbers gathered without knowing how many will come. Grows in blocks, so nothing is copied until the end. */
export class NumberList {
  #blocks: (Float64Array | undefined)[] = [];

  set(index: number, value: number): void {
    const block = Math.floor(index / BLOCK);
    this.#blocks[block] ??= new Float64Array(BLOCK).fill(Number.NaN);
    this.#blocks[block][index % BLOCK] = value;
  }

  /** Hands the numbers over and forgets them. What was never set is NaN. */
  take(length: number): Float64Array {
    const all = new Float64Array(length).fill(Number.NaN);
    for (const [index, block] of this.#blocks.entries()) {
      if (block) all.set(block.subarray(0, length - index * BLOCK), index * BLOCK);
    }
    this.#blocks = [];
    return all;
  }
}
