// `npm run bench:soak`: a simulated year of the real agent. docs/soak.md says what happens and what is checked.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { ROOT } from '../build/files.ts';
import { MONTH_HEADER, monthRow } from './soak/month.ts';
import { soak } from './soak/run.ts';

const { values } = parseArgs({
  options: {
    days: { type: 'string', default: '365' },
    seed: { type: 'string', default: '1' },
    keep: { type: 'boolean' },
  },
});
const [days, seed] = [Number(values.days), Number(values.seed)];
if (!Number.isInteger(days) || days < 2 || !Number.isInteger(seed)) {
  console.error('--days must be a whole number from 2, and --seed a whole number.');
  process.exit(2);
}

const folder = mkdtempSync(join(tmpdir(), 'picket-soak-'));
const executable = join(folder, 'picket');
const build = ['scripts/build/build.ts', '--entry', 'scripts/bench/soak/entry.ts', '--out', executable];
process.exitCode = 1;
try {
  execFileSync(process.execPath, build, { cwd: ROOT });
  console.log(MONTH_HEADER);
  const onMonth = (...month: Parameters<typeof monthRow>): void => console.log(monthRow(...month));
  const { happened, checks } = await soak({ command: [executable], folder, days, seed, onMonth });
  console.log(`\n${[...happened].map(([name, count]) => `${name}: ${count}`).join(', ')}\n`);
  console.log('| Check | Result |\n|---|---|');
  for (const { name, figure, faults } of checks) {
    const failure = `FAILED (${faults.length}): ${faults.slice(0, 5).join('; ')}`;
    console.log(`| ${name} | ${faults.length > 0 ? failure : figure} |`);
  }
  if (checks.every(({ faults }) => faults.length === 0)) process.exitCode = 0;
} finally {
  if (values.keep || process.exitCode) console.error(`The data folder and agent.log are in ${folder}`);
  else rmSync(folder, { recursive: true });
}
