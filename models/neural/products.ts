import { FLOAT_BYTES } from '../kernels/kernels.ts';
import { neuralKernels } from '../kernels/neural.ts';
import { type Matrix, widthOf } from './arena.ts';

/** `out = start + left x right`. A `start` of one row is added to every row. */
export function multiply(out: Matrix, start: Matrix, left: Matrix, right: Matrix): void {
  const startStride = start.rows === 1 ? 0 : start.stride;
  // biome-ignore format: a line for each matrix
  neuralKernels().multiplyMatrices(
    out.at, out.stride,
    start.at, startStride,
    left.at, left.stride, FLOAT_BYTES,
    right.at, right.stride,
    out.rows, widthOf(out.columns), right.rows,
  );
}

/** `out += transpose(left) x right`. */
export function addTransposedProduct(out: Matrix, left: Matrix, right: Matrix): void {
  // biome-ignore format: a line for each matrix
  neuralKernels().multiplyMatrices(
    out.at, out.stride,
    out.at, out.stride,
    left.at, FLOAT_BYTES, left.stride,
    right.at, right.stride,
    out.rows, widthOf(out.columns), right.rows,
  );
}

export function transpose(out: Matrix, source: Matrix): void {
  neuralKernels().transposeMatrix(out.at, out.stride, source.at, source.stride, source.rows, source.columns);
}

/** `out += source`, a row at a time, so an `out` with a stride of 0 takes the sum of all rows. */
export function accumulate(out: Matrix, source: Matrix): void {
  neuralKernels().addRows(out.at, out.stride, source.at, source.stride, source.rows, widthOf(source.columns));
}

export function copy(out: Matrix, source: Matrix): void {
  neuralKernels().copyRows(out.at, out.stride, source.at, source.stride, source.rows, widthOf(source.columns));
}
