import { neuralKernels } from '../kernels/neural.ts';
import { type Matrix, rowsOf } from './arena.ts';
import { affine, denseWeights, type Weights } from './layers.ts';
import { accumulate, addTransposedProduct, copy, multiply, transpose } from './products.ts';
import { slice, type Tape, type Tensor } from './tape.ts';

/** The columns of each matrix are four runs of units: input, forget, candidate and output gates, as in PyTorch. */
interface LstmWeights extends Weights {
  readonly recurrent: Tensor;
}

/** The state before a step and after it, and the step's input if it has one. Each has a row for each example. */
interface Link {
  readonly from: Tensor;
  readonly to: Tensor;
  readonly input?: Tensor;
}

function lstmWeights(tape: Tape, columns: number, units: number): LstmWeights {
  const bound = 1 / Math.sqrt(units);
  const weights = tape.parameter(columns, 4 * units, bound);
  const recurrent = tape.parameter(units, 4 * units, bound);
  return { weights, recurrent, bias: tape.parameter(1, 4 * units, bound) };
}

/** Runs the cell along `links`, from cells of zero. Going back overwrites the gates, so it needs a `forward` each time. */
function recur(tape: Tape, links: readonly Link[], { weights, recurrent, bias }: LstmWeights): void {
  const { arena } = tape;
  const { lstmCell, lstmCellBackward } = neuralKernels();
  const { rows, columns: units, stride } = links[0].to.value;
  const learns = links[0].to.gradient !== undefined;
  /** Only learning looks back at a step, so otherwise all steps share one block. */
  function blocks(columns: number): Matrix[] {
    const all = arena.allocate((learns ? links.length : 1) * rows, columns);
    return links.map((_, step) => rowsOf(all, learns ? step * rows : 0, rows));
  }
  const gates = blocks(4 * units);
  const squashed = blocks(units);
  const cells = [arena.allocate(rows, units), ...blocks(units)];
  function forward(): void {
    links.forEach(({ from, to, input }, step) => {
      const sums = gates[step];
      multiply(sums, bias.value, from.value, recurrent.value);
      if (input) multiply(sums, sums, input.value, weights.value);
      lstmCell(sums.at, cells[step].at, cells[step + 1].at, squashed[step].at, to.value.at, rows, stride);
    });
  }
  if (!learns) {
    tape.record({ forward });
    return;
  }
  const cellGradient = arena.allocate(rows, units);
  const recurrentTransposed = arena.allocate(4 * units, units);
  const weightsTransposed = arena.allocate(4 * units, weights.value.rows);
  const biasSums = { ...gradientOf(bias), stride: 0 };
  function backward(): void {
    arena.fill(cellGradient, 0);
    transpose(recurrentTransposed, recurrent.value);
    if (links[0].input) transpose(weightsTransposed, weights.value);
    for (let step = links.length - 1; step >= 0; step--) {
      const { from, to, input } = links[step];
      const slopes = gates[step];
      lstmCellBackward(slopes.at, cells[step].at, squashed[step].at, gradientOf(to).at, cellGradient.at, rows, stride);
      accumulate(biasSums, slopes);
      addTransposedProduct(gradientOf(recurrent), from.value, slopes);
      if (from.gradient) multiply(from.gradient, from.gradient, slopes, recurrentTransposed);
      if (input) addTransposedProduct(gradientOf(weights), input.value, slopes);
      if (input?.gradient) multiply(input.gradient, input.gradient, slopes, weightsTransposed);
    }
  }
  tape.record({ forward, backward });
}

function gradientOf({ gradient }: Tensor): Matrix {
  if (!gradient) throw new Error('Going back needs a tape that learns.');
  return gradient;
}

function stepsOf(sequence: Tensor, batchSize: number): Tensor[] {
  return Array.from({ length: sequence.value.rows / batchSize }, (_, step) =>
    slice(sequence, step * batchSize, batchSize),
  );
}

/** Reads a sequence, and gives the final state. `units` is a multiple of four. */
export function lstmEncoder(tape: Tape, sequence: Tensor, batchSize: number, units: number): Tensor {
  const states = [tape.data(batchSize, units), ...stepsOf(tape.tensor(sequence.value.rows, units), batchSize)];
  const links = stepsOf(sequence, batchSize).map((input, step) => ({
    from: states[step],
    to: states[step + 1],
    input,
  }));
  recur(tape, links, lstmWeights(tape, sequence.value.columns, units));
  return states[links.length];
}

/** Writes a sequence of `length` steps from its last to its first. `start` is the last step's state, and each output is the next input. */
export function lstmDecoder(tape: Tape, start: Tensor, length: number, columns: number): Tensor {
  const { rows: batchSize, columns: units } = start.value;
  const { weights, recurrent, bias } = lstmWeights(tape, columns, units);
  const readout = denseWeights(tape, units, columns);
  // The input is a linear function of the state, so its weights fold into the state's, once for all steps.
  const folded = {
    weights,
    recurrent: affine(tape, tape.tensor(units, 4 * units), recurrent, readout.weights, weights),
    bias: affine(tape, tape.tensor(1, 4 * units), bias, readout.bias, weights),
  };
  const sequence = tape.tensor(length * batchSize, units);
  const states = stepsOf(sequence, batchSize).reverse();
  tape.record({
    forward: () => copy(states[0].value, start.value),
    backward: () => accumulate(gradientOf(start), gradientOf(states[0])),
  });
  const links = states.slice(1).map((to, step) => ({ from: states[step], to }));
  recur(tape, links, folded);
  return affine(tape, tape.tensor(length * batchSize, columns), readout.bias, sequence, readout.weights);
}
