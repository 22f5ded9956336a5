import { scratch } from '../../kernels/kernels.ts';
import { nearestKernels } from '../../kernels/nearest.ts';

/** The distance from a moving window to every window of a reference, kept up to date in one pass for each sample. */
export interface Profile {
  readonly reference: Float64Array;
  /** The moving window, oldest first. */
  readonly window: Float64Array;
  // The rest have an entry for each window of the reference, by its start.
  /** 0 for a window that may be a neighbour, Infinity for one that may not. */
  readonly penalties: Float64Array;
  /** Sums of the squared differences, and of the differences, from the moving window. */
  readonly squares: Float64Array;
  readonly sums: Float64Array;
}

function sumAfresh({ reference, window, squares, sums }: Profile, start: number): void {
  let square = 0;
  let sum = 0;
  for (let offset = 0; offset < window.length; offset++) {
    const difference = window[offset] - reference[start + offset];
    square += difference * difference;
    sum += difference;
  }
  squares[start] = square;
  sums[start] = sum;
}

/** Starts with a moving window of zeros, and with no window allowed as a neighbour. */
export function newProfile(reference: Float64Array, windowLength: number): Profile {
  const count = reference.length - windowLength + 1;
  const profile = {
    reference,
    window: new Float64Array(windowLength),
    penalties: new Float64Array(count).fill(Infinity),
    squares: new Float64Array(count),
    sums: new Float64Array(count),
  };
  for (let start = 0; start < count; start++) sumAfresh(profile, start);
  return profile;
}

/** Changes one sample of the reference, and the sums of the windows that hold it. */
export function rewrite({ reference, window, squares, sums }: Profile, position: number, sample: number): void {
  const old = reference[position];
  reference[position] = sample;
  const last = Math.min(position, squares.length - 1);
  for (let start = Math.max(0, position - window.length + 1); start <= last; start++) {
    const facing = window[position - start];
    squares[start] += (facing - sample) ** 2 - (facing - old) ** 2;
    sums[start] += old - sample;
  }
}

/**
 * Moves the window on by one sample, and returns its root-mean-square distance to its nearest neighbour: Infinity if
 * there is none. `levelWeight` is how much a difference of means counts, from 0 (shape alone) to 1 (plain Euclidean).
 * Each sum starts afresh at the reference's first window and moves along with it, so rounding errors cannot pile up.
 */
export function slide(profile: Profile, entering: number, levelWeight: number): number {
  const { reference, window, penalties, squares, sums } = profile;
  const leaving = window[0];
  window.copyWithin(0, 1);
  window[window.length - 1] = entering;

  const moved = squares.length - 1;
  const lanes = moved + (moved % 2);
  const [squaresAt, sumsAt, penaltiesAt, referenceAt] = [0, lanes + 2, 2 * (lanes + 2), 3 * (lanes + 2)];
  const memory = scratch(referenceAt + reference.length + 1);
  memory.set(squares, squaresAt);
  memory.set(sums, sumsAt);
  memory.set(penalties.subarray(1), penaltiesAt);
  memory.set(reference, referenceAt);
  // The lane that pads an odd count must never be the nearest.
  memory[penaltiesAt + moved] = Infinity;
  memory[referenceAt + reference.length] = 0;
  const discount = (1 - levelWeight) / window.length;
  const nearestMoved = nearestKernels().slideNearest(
    8 * squaresAt,
    8 * sumsAt,
    8 * (referenceAt + window.length),
    8 * referenceAt,
    8 * penaltiesAt,
    lanes,
    entering,
    leaving,
    discount,
  );
  squares.set(memory.subarray(squaresAt, squaresAt + moved), 1);
  sums.set(memory.subarray(sumsAt, sumsAt + moved), 1);

  sumAfresh(profile, 0);
  const nearest = Math.min(nearestMoved, squares[0] - discount * sums[0] ** 2 + penalties[0]);
  return Math.sqrt(Math.max(0, nearest) / window.length);
}
