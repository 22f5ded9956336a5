import { type Block, heap, nearestKernels, release, reserve } from '../../kernels/nearest.ts';

/** The kernels take windows in blocks of this many. */
const BLOCK = 16;
export const wholeBlocks = (count: number): number => BLOCK * Math.ceil(count / BLOCK);

/** The places of the results of `pairSums`. */
const [DIFFERENCES, SQUARES, PRODUCTS, LEFTS] = [0, 1, 2, 3];

export interface Match {
  /** In the reference; -1 if there is no neighbour. */
  readonly start: number;
  /** The root of the summed squared differences over the window's length; Infinity if there is no neighbour. */
  readonly distance: number;
}

export const NO_MATCH: Match = { start: -1, distance: Infinity };

/**
 * A reference, and the Euclidean distance from a moving window to each of its windows, kept up in one pass a sample.
 * `levelWeight` is how much a difference of means counts, from 0 (shape alone) to 1 (plain Euclidean).
 */
export class Profile {
  /** The moving window, oldest first. */
  readonly window: Float64Array;
  /** Windows that are searched: whole blocks, up to the last that was ever allowed. */
  count = 0;
  // Places in the heap. All but the samples have an entry for each window, by its start.
  readonly samplesAt: number;
  readonly sumsAt: number;
  /** Sums of squares about the mean, plus the weighted level's; Infinity for a window that may not be a neighbour. */
  readonly spreadsAt: number;
  /** Dot products with the moving window, times -2. */
  private readonly productsAt: number;
  /** A copy of the moving window, and a window of zeros. */
  private readonly windowAt: number;
  private readonly zerosAt: number;
  /** Room for a warping search. */
  readonly workAt: number;
  private readonly levelWeight: number;
  private readonly block: Block;

  /** No window is allowed as a neighbour at first. `slide` is quickest at this `levelWeight`. */
  constructor(samples: ArrayLike<number>, window: Float64Array, levelWeight: number) {
    this.levelWeight = levelWeight;
    this.window = window;
    const stride = wholeBlocks(samples.length + window.length) + 2 * BLOCK;
    this.block = reserve(this, 4 * stride + 34 * (window.length + 1) + 2 * BLOCK);
    [this.samplesAt, this.sumsAt, this.spreadsAt, this.productsAt, this.windowAt] = [0, 1, 2, 3, 4].map(
      (part) => this.block.at + BLOCK + part * stride,
    );
    this.zerosAt = this.windowAt + window.length;
    this.workAt = this.zerosAt + window.length;
    heap().set(window, this.windowAt);
    heap().set(samples, this.samplesAt);
  }

  /** Gives its memory back at once. It must not be used again. */
  close(): void {
    release(this.block);
  }

  allow(start: number): void {
    const memory = heap();
    const { length } = this.window;
    for (const end = wholeBlocks(start + 1); this.count < end; this.count++) {
      memory[this.spreadsAt + this.count] = Infinity;
      memory[this.productsAt + this.count] = this.productAt(this.count);
    }
    const first = this.samplesAt + start;
    // Measured from the first sample, so that a large offset costs the spread no precision.
    const results = this.pairSums(first, this.zerosAt, memory[first]);
    const rises = memory[results + DIFFERENCES];
    const squares = memory[results + SQUARES];
    const sum = memory[results + LEFTS];
    memory[this.sumsAt + start] = sum;
    memory[this.spreadsAt + start] = squares + (this.levelWeight * sum * sum - rises * rises) / length;
  }

  /** Bars the windows that start less than `reach` from `start`, and returns what undoes that. */
  barAround(start: number, reach: number): () => void {
    const from = this.spreadsAt + Math.max(0, start - reach + 1);
    const to = this.spreadsAt + Math.min(this.count, start + reach);
    const saved = heap().slice(from, to);
    heap().fill(Infinity, from, to);
    return () => heap().set(saved, from);
  }

  /** Changes one sample of the reference, and bars the windows that hold it. */
  rewrite(position: number, sample: number): void {
    const memory = heap();
    const change = -2 * (sample - memory[this.samplesAt + position]);
    memory[this.samplesAt + position] = sample;
    const { window, productsAt, spreadsAt } = this;
    const first = Math.max(0, position - window.length + 1);
    const last = Math.min(position, this.count - 1);
    if (last < first) return;
    const facingAt = this.windowAt + position - first;
    nearestKernels().amendProducts(
      8 * (productsAt + first),
      8 * (spreadsAt + first),
      8 * facingAt,
      last - first + 1,
      change,
    );
  }

  /**
   * Moves the window on by one sample, and returns its nearest neighbour. With `winners`, the reference is searched in
   * that many parts, and the start of each part's nearest is written there. Each product starts afresh at the first
   * window and moves along the reference, so rounding errors cannot pile up.
   */
  slide(entering: number, levelWeight: number, winners?: Int32Array): Match {
    const { window, samplesAt, count } = this;
    const memory = heap();
    const leaving = window[0];
    memory[this.productsAt - 1] = this.productAt(-1);
    const sum = memory[this.workAt + LEFTS] + entering - leaving;
    window.copyWithin(0, 1);
    window[window.length - 1] = entering;
    memory.set(window, this.windowAt);

    const parts = winners?.length ?? 1;
    const partLength = wholeBlocks(count / parts);
    let nearest = NO_MATCH;
    for (let part = parts - 1; part >= 0; part--) {
      const from = Math.min(count, part * partLength);
      const found = nearestKernels().slideNearest(
        8 * (this.productsAt + from),
        8 * (samplesAt + from + window.length - 1),
        8 * (samplesAt + from - 1),
        8 * (this.sumsAt + from),
        8 * (this.spreadsAt + from),
        Math.min(partLength, count - from),
        -2 * entering,
        -2 * leaving,
        (2 * (1 - levelWeight) * sum) / window.length,
        (levelWeight - this.levelWeight) / window.length,
      );
      if (winners) winners[part] = found < 0 ? -1 : from + found;
      if (found < 0) continue;
      const distance = this.distanceTo(from + found, levelWeight);
      if (distance < nearest.distance) nearest = { start: from + found, distance };
    }
    return nearest;
  }

  /**
   * From the moving window, or the reference's window at `from`. It comes from the samples themselves, so that it does
   * not depend on the rounding in the running products.
   */
  distanceTo(start: number, levelWeight: number, from?: number): number {
    const memory = heap();
    const { window } = this;
    const first = this.samplesAt + start;
    const queryAt = from === undefined ? this.windowAt : this.samplesAt + from;
    // Measured from the first difference, so that a large offset costs the shape no precision.
    const origin = memory[queryAt] - memory[first];
    const results = this.pairSums(queryAt, first, origin);
    const mean = memory[results + DIFFERENCES] / window.length;
    const shape = Math.max(0, memory[results + SQUARES] / window.length - mean * mean);
    return Math.sqrt(shape + levelWeight * (origin + mean) ** 2);
  }

  /** Leaves the moving window's other sums at `workAt`. */
  private productAt(start: number): number {
    return -2 * heap()[this.pairSums(this.windowAt, this.samplesAt + start, 0) + PRODUCTS];
  }

  /** Returns where the results are. */
  private pairSums(leftAt: number, rightAt: number, origin: number): number {
    nearestKernels().pairSums(8 * leftAt, 8 * rightAt, this.window.length, origin, 8 * this.workAt);
    return this.workAt;
  }
}
