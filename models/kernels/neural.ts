import { kernels } from './kernels.ts';

/** The functions of `assembly/matrix.ts`, `assembly/activations.ts`, `assembly/lstm.ts` and `assembly/descent.ts`. */
interface NeuralKernels {
  multiplyMatrices(
    out: number,
    outStride: number,
    start: number,
    startStride: number,
    left: number,
    leftStride: number,
    leftStep: number,
    right: number,
    rightStride: number,
    rows: number,
    width: number,
    depth: number,
  ): void;
  transposeMatrix(
    out: number,
    outStride: number,
    source: number,
    sourceStride: number,
    rows: number,
    columns: number,
  ): void;
  addRows(out: number, outStride: number, source: number, sourceStride: number, rows: number, width: number): void;
  copyRows(out: number, outStride: number, source: number, sourceStride: number, rows: number, width: number): void;
  activate(code: number, outputs: number, inputs: number, bytes: number): void;
  activateBackward(
    code: number,
    inputGradients: number,
    outputGradients: number,
    inputs: number,
    outputs: number,
    bytes: number,
  ): void;
  lstmCell(
    gates: number,
    earlierCells: number,
    cells: number,
    squashed: number,
    states: number,
    rows: number,
    width: number,
  ): void;
  lstmCellBackward(
    gates: number,
    earlierCells: number,
    squashed: number,
    stateGradients: number,
    cellGradients: number,
    rows: number,
    width: number,
  ): void;
  huberLoss(gradients: number, outputs: number, targets: number, bytes: number, knee: number, scale: number): number;
  adamStep(
    weights: number,
    gradients: number,
    means: number,
    squares: number,
    bytes: number,
    meanGain: number,
    squareGain: number,
    rate: number,
    epsilon: number,
  ): void;
}

export const neuralKernels = (): NeuralKernels => kernels<NeuralKernels>();
