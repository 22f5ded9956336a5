import { neuralKernels } from '../kernels/neural.ts';
import { bytesOf, indexOf, type Matrix, rowsOf } from './arena.ts';
import { accumulate } from './products.ts';
import type { Tape, Tensor } from './tape.ts';

export interface Loss {
  /** What the output should be. NaN where it does not matter. */
  readonly targets: Matrix;
  /** At the latest `forward`. */
  readonly value: number;
}

/**
 * The mean over rows of half the squared error up to `knee`, and linear past it, so that a few wild targets pull little.
 * The last `logits` rows add their mean cross-entropy instead, against targets of 0 or 1.
 */
export function huberLoss(tape: Tape, output: Tensor, knee: number, logits = 0): Loss {
  const { arena } = tape;
  const { at, columns } = output.value;
  const rows = output.value.rows - logits;
  const targets = arena.allocate(rows + logits, columns);
  arena.fill(targets, NaN);
  const slopes = arena.allocate(rows + logits, columns);
  const bytes = bytesOf(rowsOf(targets, 0, rows));
  function crossEntropy(row: number): number {
    const logit = arena.floats[indexOf(output.value, row)];
    const target = arena.floats[indexOf(targets, row)];
    const isKnown = !Number.isNaN(target);
    arena.floats[indexOf(slopes, row)] = isKnown ? (1 / (1 + Math.exp(-logit)) - target) / logits : 0;
    return isKnown ? softplus(logit) - target * logit : 0;
  }
  const loss = { targets, value: NaN };
  tape.record({
    forward() {
      loss.value = neuralKernels().huberLoss(slopes.at, at, targets.at, bytes, knee, 1 / rows) / rows;
      for (let row = rows; row < rows + logits; row++) loss.value += crossEntropy(row) / logits;
    },
    backward() {
      if (output.gradient) accumulate(output.gradient, slopes);
    },
  });
  return loss;
}

/** ln(1 + e^x), with no overflow. */
export const softplus = (logit: number): number => Math.max(logit, 0) + Math.log1p(Math.exp(-Math.abs(logit)));
