// The one-class SVM and the HMM beside scikit-learn and hmmlearn: the algorithms alone, then whole commands.
import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MINUTE, SECOND } from '../../../foundation/duration.ts';
import { seededRandom } from '../../../foundation/random.ts';
import { compare as compareHmm } from '../detectors/hmm.ts';
import { compare as compareSvm } from '../detectors/one-class-svm.ts';
import { START } from '../filled-store.ts';
import { benchWith, ONE_THREAD } from '../python-peer.ts';
import { against, type Findings, type Options, type Row } from './findings.ts';

const PEER_SCRIPT = join(import.meta.dirname, 'peer.py');
const PEERS = { 'one-class-svm': 'scikit-learn', 'symbolic-hmm': 'hmmlearn' };
const INPUTS = [...'abcdefgh'];
const TRAINING_ROWS = 10_000;
const SCORED_ROWS = 100_000;
const REPEATS = 3;

/** A machine that moves among seven loads, with inputs that follow the load. */
function machineCsv(rows: number, seed: number): string {
  const random = seededRandom(seed);
  let load = 0;
  const lines = Array.from({ length: rows }, (_, row) => {
    if (random.uniform() < 0.05) load = random.below(7);
    const values = INPUTS.map((_, input) => (50 + (input + 3) * load + random.normal()).toFixed(3));
    return [new Date(START + row * MINUTE).toISOString(), ...values].join();
  });
  return `time,${INPUTS.join()}\n${lines.join('\n')}\n`;
}

function commandRows({ executable, folder, python }: Options, hasPeers: boolean): Row[] {
  writeFileSync(join(folder, 'healthy.csv'), machineCsv(TRAINING_ROWS, 1));
  writeFileSync(join(folder, 'later.csv'), machineCsv(SCORED_ROWS, 2));
  const fastest = (command: string, args: string[]): number => {
    const times = Array.from({ length: REPEATS }, () => {
      const start = performance.now();
      execFileSync(command, args, { cwd: folder, env: { ...process.env, ...ONE_THREAD }, stdio: 'pipe' });
      return (performance.now() - start) / SECOND;
    });
    return Math.min(...times);
  };
  return Object.entries(PEERS).flatMap(([kind, peer]) => {
    const row = (verb: string, file: string, rows: number, options: string[], target: number): Row =>
      against({
        work: `Whole command: \`${verb}\`, ${kind}, ${rows.toLocaleString('en')} x ${INPUTS.length}`,
        unit: 's',
        ours: fastest(executable, [verb, file, ...options]),
        peer: `${peer} script`,
        theirs: hasPeers ? fastest(python, [PEER_SCRIPT, verb, kind, file]) : undefined,
        target,
      });
    return [
      row('train', 'healthy.csv', TRAINING_ROWS, ['--kind', kind, '--out', `${kind}.model`], 2),
      row('detect', 'later.csv', SCORED_ROWS, ['--model', `${kind}.model`, '--scores', 'scores.csv'], 4),
    ];
  });
}

export async function measureDetectors(options: Options): Promise<Findings> {
  const { peers, python } = options;
  const hasPeers = peers && spawnSync(python, ['-c', 'import sklearn, hmmlearn, pandas']).status === 0;
  const commands = commandRows(options, hasPeers);
  if (!hasPeers) {
    const advice = 'Run `pip install scikit-learn hmmlearn pandas` in a virtual environment, and give its `--python`.';
    return { rows: commands, notes: [`The algorithms alone are timed only beside their Python peers. ${advice}`] };
  }
  const bench = benchWith(python);
  const algorithms = [...compareSvm(bench), ...compareHmm(bench)];
  return { rows: [...algorithms.map((contest) => against(contest)), ...commands], notes: [] };
}
