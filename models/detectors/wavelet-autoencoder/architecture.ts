import { activation, convolution, dense, join } from '../../neural/layers.ts';
import { lstmDecoder, lstmEncoder } from '../../neural/lstm.ts';
import { type Architecture, narrowed, slice } from '../../neural/tape.ts';

export interface Shape {
  /** In rows. */
  readonly window: number;
  readonly levels: number;
  readonly hidden: number;
  readonly filters: number;
  readonly classifies: boolean;
}

/** Where one scale's steps are, among those of all scales. */
export interface Branch {
  readonly first: number;
  readonly length: number;
}

/** The window itself, then the details of each level. */
export function branchesOf({ window, levels }: Shape): Branch[] {
  const branches = [{ first: 0, length: window }];
  for (let level = 1; level <= levels; level++) {
    const { first, length } = branches[level - 1];
    branches.push({ first: first + length, length: length >> 1 });
  }
  return branches;
}

export const stepCount = (shape: Shape): number => branchesOf(shape).reduce((sum, { length }) => sum + length, 0);

export function weightCount({ levels, hidden, filters, classifies }: Shape, inputCount: number): number {
  const joined = (levels + 1) * hidden;
  const convolutions = (3 * inputCount + 1) * filters + (3 * filters + 1) * inputCount;
  const lstm = (filters + hidden + 1) * 4 * hidden;
  const branch = convolutions + 2 * lstm + (joined + 1) * hidden + (hidden + 1) * filters;
  return (levels + 1) * branch + 3 * inputCount * filters + (classifies ? joined + 1 : 0);
}

/**
 * After WaveletAE (Yuan et al., arXiv 1902.05625). A row of the input holds each channel's value and then, in the
 * first branch only, whether each is missing. The output rebuilds the values.
 */
export function architectureOf(shape: Shape, inputCount: number): Architecture {
  const { hidden, filters, classifies } = shape;
  const branches = branchesOf(shape);
  const steps = stepCount(shape);
  return (tape, batchSize) => {
    const input = tape.data(steps * batchSize, 2 * inputCount);
    const output = tape.tensor((steps + Number(classifies)) * batchSize, inputCount);
    const finalStates = branches.map(({ first, length }, level) => {
      const rows = slice(input, first * batchSize, length * batchSize);
      const signal = level === 0 ? rows : narrowed(rows, inputCount);
      const sums = convolution(tape, signal, batchSize, tape.tensor(length * batchSize, filters));
      return lstmEncoder(tape, activation(tape, sums, 'relu'), batchSize, hidden);
    });
    const joined = join(tape, finalStates);
    for (const { first, length } of branches) {
      const features = lstmDecoder(tape, dense(tape, joined, hidden), length, filters);
      convolution(tape, features, batchSize, slice(output, first * batchSize, length * batchSize));
    }
    if (classifies) dense(tape, joined, 1, narrowed(slice(output, steps * batchSize, batchSize), 1));
    return { input, output, classifies };
  };
}
