import { execFileSync } from 'node:child_process';

const REPEATS = 9;
export const ONE_THREAD = {
  OMP_NUM_THREADS: '1',
  OPENBLAS_NUM_THREADS: '1',
  MKL_NUM_THREADS: '1',
  NUMBA_NUM_THREADS: '1',
};
const PRELUDE = `
import json, sys, timeit
given = json.load(sys.stdin)
def fastest(work): return 1000 * min(timeit.repeat(work, number=1, repeat=${REPEATS}))
`;

export interface Bench {
  /** The milliseconds of the fastest of several runs. */
  fastest(work: () => unknown): number;
  /** Runs Python that has `given` and its own `fastest`, and returns what it assigns to `result`. */
  python<Result>(script: string, given: unknown): Result;
}

export interface Comparison {
  readonly work: string;
  readonly peer: string;
  readonly unit: string;
  readonly ours: number;
  readonly theirs: number;
  /** The speed-up aimed for. */
  readonly target: number;
}

export const benchWith = (python: string): Bench => ({
  fastest(work) {
    const times = Array.from({ length: REPEATS }, () => {
      const start = performance.now();
      work();
      return performance.now() - start;
    });
    return Math.min(...times);
  },
  python(script, given) {
    const output = execFileSync(python, ['-c', `${PRELUDE}${script}\nprint(json.dumps(result))`], {
      input: JSON.stringify(given),
      env: { ...process.env, ...ONE_THREAD },
      encoding: 'utf8',
    });
    return JSON.parse(output);
  },
});
