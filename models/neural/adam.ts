import { neuralKernels } from '../kernels/neural.ts';
import { bytesOf } from './arena.ts';
import type { Tape } from './tape.ts';

const MEAN_DECAY = 0.9;
const SQUARE_DECAY = 0.999;
const EPSILON = 1e-8;

/** Kingma and Ba's optimiser. Each call of the result moves the tape's parameters one step down their gradients. */
export function adam({ arena, parameters }: Tape): (rate: number) => void {
  const moments = parameters.map(({ value, gradient }) => {
    if (!gradient) throw new Error('Adam needs a tape that learns.');
    const { rows, columns } = value;
    return { value, gradient, means: arena.allocate(rows, columns), squares: arena.allocate(rows, columns) };
  });
  let meanBias = 1;
  let squareBias = 1;
  return (rate) => {
    meanBias *= MEAN_DECAY;
    squareBias *= SQUARE_DECAY;
    const correction = Math.sqrt(1 - squareBias);
    const correctedRate = (rate * correction) / (1 - meanBias);
    for (const { value, gradient, means, squares } of moments) {
      neuralKernels().adamStep(
        value.at,
        gradient.at,
        means.at,
        squares.at,
        bytesOf(value),
        1 - MEAN_DECAY,
        1 - SQUARE_DECAY,
        correctedRate,
        EPSILON * correction,
      );
    }
  };
}
