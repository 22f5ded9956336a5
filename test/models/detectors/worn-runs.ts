import { seededRandom } from '../../../foundation/random.ts';
import { train } from '../../../models/pipeline/train.ts';
import { EVERY, tableOf } from '../signals.ts';

export const LABELLED_ROWS = 30;

/** Three inputs: `a` is noise, `b` rises with wear, and `c` is constant. Wear reaches 1 at row `failsAt`. */
export function wearing(rows, seed, failsAt = rows, direction = 1) {
  const random = seededRandom(seed);
  const own = 0.03 * random.normal();
  const column = (valueAt) => Float64Array.from({ length: rows }, (_, row) => valueAt(row));
  return [
    column(() => 2 + 0.05 * random.normal()),
    column((row) => 5 + own + direction * Math.exp((row - failsAt) / 30) + 0.02 * random.normal()),
    column(() => 7),
  ];
}

export function labelledRuns(count, { every = EVERY, directionOf = (_run) => 1, inputs = 3 } = {}) {
  return Array.from({ length: count }, (_, run) => {
    const rows = 180 + 5 * run;
    const values = wearing(rows, run + 1, rows, directionOf(run)).slice(0, inputs);
    return { table: tableOf(values, every), abnormal: new Uint8Array(rows).fill(1, -LABELLED_ROWS) };
  });
}

export function trainCuts(runs) {
  return train(runs, { kind: 'precritical-cuts', settings: {} });
}
