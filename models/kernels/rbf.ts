import { kernels } from './kernels.ts';

/** The functions of `assembly/rbf.ts`. */
interface RbfKernels {
  rbfDistances(columns: number, count: number, point: number, inputs: number, out: number): void;
  rbfLeast(values: number, penalties: number, count: number): number;
  rbfExponentials(values: number, weights: number, count: number, gamma: number, shift: number): number;
  rbfAccumulate(target: number, source: number, count: number, factor: number): void;
}

const BLOCK = 8;

export const rbfKernels = (): RbfKernels => kernels<RbfKernels>();

export const paddedCount = (count: number): number => BLOCK * Math.ceil(count / BLOCK);

/** The points one input after another, as the kernels take them. The padding repeats the last point. */
export function packColumns(points: readonly ArrayLike<number>[]): Float32Array {
  const count = paddedCount(points.length);
  const columns = new Float32Array(count * points[0].length);
  for (let row = 0; row < count; row++) {
    const point = points[Math.min(row, points.length - 1)];
    for (let input = 0; input < point.length; input++) columns[input * count + row] = point[input];
  }
  return columns;
}
