import type { Random } from '../../foundation/random.ts';
import { Arena, type Matrix, rowsOf } from './arena.ts';

export interface Tensor {
  readonly value: Matrix;
  /** Absent for data, and on a tape that does not learn. */
  readonly gradient?: Matrix;
}

/** A view of some rows, which shares their values and gradients. */
export function slice({ value, gradient }: Tensor, first: number, rows: number): Tensor {
  return { value: rowsOf(value, first, rows), gradient: gradient && rowsOf(gradient, first, rows) };
}

/** A view of the first columns. */
export function narrowed({ value, gradient }: Tensor, columns: number): Tensor {
  return { value: { ...value, columns }, gradient: gradient && { ...gradient, columns } };
}

export interface Parameter extends Tensor {
  /** It starts uniformly within this distance of zero. */
  readonly bound: number;
}

/** What one layer does. `backward` adds to the gradients of its inputs, so a tensor may feed many layers. */
export interface Step {
  forward(): void;
  backward?(): void;
}

/** Lays a network out on a tape, for this many examples at once. */
export type Architecture = (tape: Tape, batchSize: number) => Ends;

/** In a batch of sequences, the rows of one step are together: step `t` of example `e` is row `t * batchSize + e`. */
export interface Ends {
  readonly input: Tensor;
  readonly output: Tensor;
  /** The last row of each example's output is the logit of a class, in its first column. */
  readonly classifies?: boolean;
}

/** A network's layers in order, recorded once and then replayed with no allocation. */
export class Tape {
  readonly arena = new Arena();
  readonly parameters: Parameter[] = [];
  readonly #learns: boolean;
  readonly #gradients: Matrix[] = [];
  readonly #steps: Step[] = [];

  constructor(learns: boolean) {
    this.#learns = learns;
  }

  data(rows: number, columns: number): Tensor {
    return { value: this.arena.allocate(rows, columns) };
  }

  tensor(rows: number, columns: number): Tensor {
    if (!this.#learns) return this.data(rows, columns);
    const gradient = this.arena.allocate(rows, columns);
    this.#gradients.push(gradient);
    return { value: this.arena.allocate(rows, columns), gradient };
  }

  parameter(rows: number, columns: number, bound: number): Parameter {
    const parameter = { ...this.tensor(rows, columns), bound };
    this.parameters.push(parameter);
    return parameter;
  }

  record(step: Step): void {
    this.#steps.push(step);
  }

  forward(): void {
    for (const step of this.#steps) step.forward();
  }

  /** Leaves each tensor's gradient of the loss that was recorded last, at the latest `forward`. */
  backward(): void {
    for (const gradient of this.#gradients) this.arena.fill(gradient, 0);
    for (let index = this.#steps.length - 1; index >= 0; index--) this.#steps[index].backward?.();
  }

  initialise(random: Random): void {
    for (const { value, bound } of this.parameters) {
      const draw = (): number => bound * (2 * random.uniform() - 1);
      this.arena.write(value, new Float32Array(value.rows * value.columns).map(draw));
    }
  }

  /** A copy of all parameters, in order and with no padding. */
  save(): Float32Array {
    const weights = new Float32Array(this.parameters.reduce((sum, { value }) => sum + value.rows * value.columns, 0));
    let offset = 0;
    for (const { value } of this.parameters) {
      weights.set(this.arena.read(value), offset);
      offset += value.rows * value.columns;
    }
    return weights;
  }

  load(weights: Float32Array): void {
    let offset = 0;
    for (const { value } of this.parameters) {
      this.arena.write(value, weights.subarray(offset));
      offset += value.rows * value.columns;
    }
  }
}
