import { FLOAT_BYTES } from '../kernels/kernels.ts';
import { neuralKernels } from '../kernels/neural.ts';
import { bytesOf, type Matrix } from './arena.ts';
import { accumulate, addTransposedProduct, copy, multiply, transpose } from './products.ts';
import { slice, type Tape, type Tensor } from './tape.ts';

/** In the order of the kernels' codes. */
export const ACTIVATIONS = ['linear', 'logistic', 'tanh', 'relu', 'gaussian'] as const;
export type Activation = (typeof ACTIVATIONS)[number];

/** `output = start + input x weights`. `start` is one row for all, a tensor of the same shape, or `output` itself. */
export function affine(tape: Tape, output: Tensor, start: Tensor, input: Tensor, weights: Tensor): Tensor {
  const forward = (): void => multiply(output.value, start.value, input.value, weights.value);
  const { gradient } = output;
  if (!gradient) {
    tape.record({ forward });
    return output;
  }
  const isBias = start.value.rows < gradient.rows;
  const transposed = input.gradient && tape.arena.allocate(weights.value.columns, weights.value.rows);
  tape.record({
    forward,
    backward() {
      if (weights.gradient) addTransposedProduct(weights.gradient, input.value, gradient);
      if (start.gradient && start !== output)
        accumulate(isBias ? { ...start.gradient, stride: 0 } : start.gradient, gradient);
      if (!input.gradient || !transposed) return;
      transpose(transposed, weights.value);
      multiply(input.gradient, input.gradient, gradient, transposed);
    },
  });
  return output;
}

export interface Weights {
  readonly weights: Tensor;
  readonly bias: Tensor;
}

/** With Glorot's initialisation. */
export function denseWeights(tape: Tape, columns: number, units: number): Weights {
  const weights = tape.parameter(columns, units, Math.sqrt(6 / (columns + units)));
  return { weights, bias: tape.parameter(1, units, 1 / Math.sqrt(columns)) };
}

/** `input x weights + bias`. */
export function dense(tape: Tape, input: Tensor, units: number, output = tape.tensor(input.value.rows, units)): Tensor {
  const { weights, bias } = denseWeights(tape, input.value.columns, units);
  return affine(tape, output, bias, input, weights);
}

/**
 * Mixes all columns of each step and of its two neighbours, with zeros past the ends, into `output`.
 * With its taps in the other order, it is also the transposed convolution (deconvolution) of the same size.
 */
export function convolution(tape: Tape, input: Tensor, batchSize: number, output: Tensor): Tensor {
  const { rows, columns } = input.value;
  const { weights, bias } = denseWeights(tape, 3 * columns, output.value.columns);
  const [before, now, after] = [0, 1, 2].map((tap) => slice(weights, tap * columns, columns));
  const overlap = rows - batchSize;
  const [earlier, later] = [slice(output, 0, overlap), slice(output, batchSize, overlap)];
  affine(tape, output, bias, input, now);
  affine(tape, later, later, slice(input, 0, overlap), before);
  affine(tape, earlier, earlier, slice(input, batchSize, overlap), after);
  return output;
}

/** Side by side. The parts are of one shape, and their columns fill whole vectors. */
export function join(tape: Tape, parts: readonly Tensor[]): Tensor {
  const { rows, columns } = parts[0].value;
  const output = tape.tensor(rows, parts.length * columns);
  parts.forEach(({ value, gradient }, place) => {
    const within = (whole: Matrix): Matrix => ({ ...whole, at: whole.at + FLOAT_BYTES * place * columns, columns });
    const joined = within(output.value);
    tape.record({
      forward: () => copy(joined, value),
      backward() {
        if (gradient && output.gradient) accumulate(gradient, within(output.gradient));
      },
    });
  });
  return output;
}

export function activation(tape: Tape, input: Tensor, name: Activation): Tensor {
  const code = ACTIVATIONS.indexOf(name);
  const output = tape.tensor(input.value.rows, input.value.columns);
  const bytes = bytesOf(output.value);
  tape.record({
    forward: () => neuralKernels().activate(code, output.value.at, input.value.at, bytes),
    backward() {
      if (!input.gradient || !output.gradient) return;
      const { activateBackward } = neuralKernels();
      activateBackward(code, input.gradient.at, output.gradient.at, input.value.at, output.value.at, bytes);
    },
  });
  return output;
}
