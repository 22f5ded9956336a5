// `npm run bench`: the built executable beside its peers, as one table. docs/performance.md gives the method.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, homedir, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { executableToMeasure } from '../executable.ts';
import { type Findings, formatFindings, type Options } from './findings.ts';

const PARTS = ['w1', 'w2', 'sites', 'latency', 'detectors', 'start'];
/** These are long and light, so they run in the background of the others. */
const BACKGROUND = ['w1', 'sites'];

function parseParts(text: string): string[] {
  const names = text.toLowerCase().split(',');
  if (names.every((name) => PARTS.includes(name))) return PARTS.filter((part) => names.includes(part));
  throw new InvalidArgumentError(`The parts are ${PARTS.join(', ')}.`);
}

function parseSeconds(text: string): number {
  if (/^[1-9]\d*0$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a multiple of 10, which is how often telemetry is sent.');
}

const { only, ...given } = new Command('npm run bench --')
  .option('--executable <file>', 'measure this one (default: build one)')
  .option('--only <parts>', 'separated by commas', parseParts, PARTS)
  .option('--seconds <n>', 'how long each load is measured (default: as each part needs)', parseSeconds)
  .option('--no-peers', 'measure Picket alone')
  .option('--python <file>', 'a Python with scikit-learn, hmmlearn and pandas', 'python3')
  .option('--cache <folder>', 'where Node-RED is installed', join(homedir(), '.cache/picket-bench'))
  .parse()
  .opts<Omit<Options, 'executable' | 'folder'> & { only: string[]; executable?: string }>();

const scratch = mkdtempSync(join(tmpdir(), 'picket-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143));

const executable = executableToMeasure(given.executable);

/** Each part has a process, so that one's work never holds up another's instruments. */
async function measure(part: string): Promise<Findings> {
  console.error(`Measuring ${part}`);
  const options: Options = { ...given, executable, folder: mkdtempSync(join(scratch, `${part}-`)) };
  const child = fork(join(import.meta.dirname, 'part.ts'), [part, JSON.stringify(options)]);
  let findings: Findings | undefined;
  child.on('message', (message) => {
    findings = message as Findings;
  });
  await once(child, 'close');
  if (findings) return findings;
  process.exitCode = 1;
  return { rows: [{ work: part, ours: 'failed: see the error above', target: '' }], notes: [] };
}

const machine = `${availableParallelism()} cores of ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)} at the start`;
const measured = new Map(only.filter((part) => BACKGROUND.includes(part)).map((part) => [part, measure(part)]));
for (const part of only.filter((part) => !measured.has(part))) await measured.set(part, measure(part)).get(part);
const findings = await Promise.all(only.flatMap((part) => measured.get(part) ?? []));
console.log(formatFindings([...findings, { rows: [], notes: [`Machine: ${machine}.`] }]));
