import { neuralKernels } from '../kernels/neural.ts';
import { bytesOf, type Matrix } from './arena.ts';
import { addTransposedProduct, multiply, transpose } from './products.ts';
import type { Tape, Tensor } from './tape.ts';

/** In the order of the kernels' codes. */
export const ACTIVATIONS = ['linear', 'logistic', 'tanh', 'relu', 'gaussian'] as const;
export type Activation = (typeof ACTIVATIONS)[number];
const LINEAR = ACTIVATIONS.indexOf('linear');

/** `input x weights + bias`, with Glorot's initialisation. */
export function dense(tape: Tape, input: Tensor, units: number): Tensor {
  const { rows, columns } = input.value;
  const weights = tape.parameter(columns, units, Math.sqrt(6 / (columns + units)));
  const bias = tape.parameter(1, units, 1 / Math.sqrt(columns));
  const output = tape.tensor(rows, units);
  const forward = (): void => multiply(output.value, bias.value, input.value, weights.value);
  const { gradient } = output;
  if (!gradient) {
    tape.record({ forward });
    return output;
  }
  const ones = tape.arena.allocate(rows, 1);
  tape.arena.fill(ones, 1);
  const transposed = input.gradient && tape.arena.allocate(units, columns);
  tape.record({
    forward,
    backward() {
      if (weights.gradient) addTransposedProduct(weights.gradient, input.value, gradient);
      if (bias.gradient) addTransposedProduct(bias.gradient, ones, gradient);
      if (!input.gradient || !transposed) return;
      transpose(transposed, weights.value);
      multiply(input.gradient, input.gradient, gradient, transposed);
    },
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

export interface Loss {
  /** What the output should be. NaN where it does not matter. */
  readonly targets: Matrix;
  /** The mean over rows, at the latest `forward`. */
  readonly value: number;
}

/** Half the squared error up to `knee`, and linear past it, so that a few wild targets pull little. */
export function huberLoss(tape: Tape, output: Tensor, knee: number): Loss {
  const { at, rows, columns } = output.value;
  const targets = tape.arena.allocate(rows, columns);
  tape.arena.fill(targets, NaN);
  const slopes = tape.arena.allocate(rows, columns);
  const loss = { targets, value: NaN };
  tape.record({
    forward() {
      loss.value = neuralKernels().huberLoss(slopes.at, at, targets.at, bytesOf(targets), knee, 1 / rows) / rows;
    },
    backward() {
      const { gradient } = output;
      if (gradient) neuralKernels().activateBackward(LINEAR, gradient.at, slopes.at, at, at, bytesOf(slopes));
    },
  });
  return loss;
}
