// `npm run bench:detectors -- --python PATH [NAME...]`: each detector beside its Python peer, on one thread.
// Every file in detectors/ is a case, and exports `compare`.
import { execFileSync } from 'node:child_process';
import { globSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { formatQuantity } from '../../foundation/quantity.ts';

const REPEATS = 9;
const ONE_THREAD = { OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1', MKL_NUM_THREADS: '1', NUMBA_NUM_THREADS: '1' };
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

const { values, positionals } = parseArgs({
  options: { python: { type: 'string', default: 'python3' } },
  allowPositionals: true,
});

const bench: Bench = {
  fastest(work) {
    const times = Array.from({ length: REPEATS }, () => {
      const start = performance.now();
      work();
      return performance.now() - start;
    });
    return Math.min(...times);
  },
  python(script, given) {
    const output = execFileSync(values.python, ['-c', `${PRELUDE}${script}\nprint(json.dumps(result))`], {
      input: JSON.stringify(given),
      env: { ...process.env, ...ONE_THREAD },
      encoding: 'utf8',
    });
    return JSON.parse(output);
  },
};

console.log('| Work | Picket | Peer | Speed-up | Target |\n|---|---|---|---|---|');
for (const file of globSync(join(import.meta.dirname, 'detectors/*.ts')).sort()) {
  if (positionals.length > 0 && !positionals.includes(basename(file, '.ts'))) continue;
  const { compare }: { compare(bench: Bench): Comparison[] | Promise<Comparison[]> } = await import(file);
  for (const { work, peer, unit, ours, theirs, target } of await compare(bench)) {
    const speedUp = theirs / ours;
    const times = `${formatQuantity(ours, unit, 3)} | ${peer} ${formatQuantity(theirs, unit, 3)}`;
    console.log(
      `| ${work} | ${times} | ${speedUp.toFixed(1)}x | ${target}x, ${speedUp >= target ? 'met' : 'missed'} |`,
    );
  }
}
