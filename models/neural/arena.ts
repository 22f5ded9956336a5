import { FLOAT_BYTES, scratch } from '../kernels/kernels.ts';

const LANES = 4;

/** Row-major float32 numbers in the kernels' memory. `at` and `stride` are in bytes. Rows of a view may overlap. */
export interface Matrix {
  readonly at: number;
  readonly rows: number;
  readonly columns: number;
  readonly stride: number;
}

/** The bytes in a row of this many columns, padded to whole vectors. */
export const widthOf = (columns: number): number => FLOAT_BYTES * LANES * Math.ceil(columns / LANES);

export const bytesOf = ({ rows, stride }: Matrix): number => rows * stride;

/** Where a row begins in `Arena.floats`. */
export const indexOf = ({ at, stride }: Matrix, row = 0): number => (at + row * stride) / FLOAT_BYTES;

export function rowsOf({ at, columns, stride }: Matrix, first: number, rows: number): Matrix {
  return { at: at + first * stride, rows, columns, stride };
}

/** Lays matrices out in the kernels' shared memory. Their contents last only until something else uses the kernels. */
export class Arena {
  bytes = 0;
  #floats: Float32Array = new Float32Array(0);

  /** Valid until the memory next grows. */
  get floats(): Float32Array {
    if (this.#floats.byteLength < this.bytes) this.#floats = new Float32Array(scratch(this.bytes / 8).buffer);
    return this.#floats;
  }

  /** Filled with zeros. */
  allocate(rows: number, columns: number): Matrix {
    const matrix = { at: this.bytes, rows, columns, stride: widthOf(columns) };
    this.bytes += bytesOf(matrix);
    this.fill(matrix, 0);
    return matrix;
  }

  /** The padding too. */
  fill(matrix: Matrix, value: number): void {
    this.floats.fill(value, indexOf(matrix), indexOf(matrix, matrix.rows));
  }

  /** The numbers, row after row, with no padding. */
  read(matrix: Matrix): Float32Array {
    const { rows, columns } = matrix;
    const values = new Float32Array(rows * columns);
    for (let row = 0; row < rows; row++) {
      const start = indexOf(matrix, row);
      values.set(this.floats.subarray(start, start + columns), row * columns);
    }
    return values;
  }

  write(matrix: Matrix, values: Float32Array): void {
    const { rows, columns } = matrix;
    for (let row = 0; row < rows; row++) {
      this.floats.set(values.subarray(row * columns, (row + 1) * columns), indexOf(matrix, row));
    }
  }
}
