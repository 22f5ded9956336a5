// Measures the built executable on public and simulated data, by the protocols of docs/accuracy.md.

import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { bladeIcing } from './accuracy/blade-icing.ts';
import { bridge } from './accuracy/bridge.ts';
import { cmapss } from './accuracy/cmapss.ts';
import { type AccuracySet, markdownTable } from './accuracy/data-set.ts';
import { gasTurbine } from './accuracy/gas-turbine.ts';
import { healthyYears } from './accuracy/healthy-years.ts';
import { icingSimulated } from './accuracy/icing-simulated.ts';
import { loganRiver } from './accuracy/logan-river.ts';
import { pumpStation } from './accuracy/pump-station.ts';
import { skab } from './accuracy/skab.ts';
import { wetWell } from './accuracy/wet-well.ts';
import { windTurbine } from './accuracy/wind-turbine.ts';
import { Workbench } from './accuracy/workbench.ts';
import { executableToMeasure, typedPath } from './executable.ts';

const SETS: readonly AccuracySet[] = [
  skab,
  loganRiver,
  pumpStation,
  wetWell,
  bridge,
  healthyYears,
  gasTurbine,
  cmapss,
  bladeIcing,
  icingSimulated,
  windTurbine,
];

const command = new Command('npm run bench:accuracy --')
  .option('--data <folder>', 'holds a folder for each public set')
  .option('--executable <path>', 'the program to measure (default: a new build)')
  .addOption(new Option('--only <set>', 'run one set').choices(SETS.map(({ name }) => name)))
  .option('--kinds <list>', "the detectors, separated by commas (default: each set's own)")
  .parse();
const options = command.opts<{ data?: string; executable?: string; only?: string; kinds?: string }>();
const folderOf = (set: AccuracySet): string => typedPath(options.data ?? '', set.name);

const wanted = SETS.filter(({ name }) => name === (options.only ?? name));
const sets = wanted.filter((set) => set.isSimulated || (options.data && existsSync(folderOf(set))));
for (const { name } of wanted.filter((set) => !sets.includes(set))) {
  console.error(`Left out: ${name}, which needs --data with a folder "${name}" in it.`);
}
if (sets.length === 0) process.exit(2);

const executable = executableToMeasure(options.executable);
const scratch = mkdtempSync(join(tmpdir(), 'picket-accuracy-'));
try {
  const workbench = new Workbench(executable, scratch);
  for (const set of sets) {
    const started = performance.now();
    const measure = set.prepare(folderOf(set), workbench);
    const rows = await Promise.all(
      (options.kinds?.split(',') ?? set.kinds).map(async (kind) => {
        try {
          const results = await measure(kind);
          return results.map(({ cells, isMet }) => [`\`${kind}\``, ...cells, isMet ? 'met' : 'missed']);
        } catch (error) {
          console.error(`${set.name}, ${kind}: ${(error as Error).message}`);
          process.exitCode = 1;
          return [[`\`${kind}\``, ...set.headings.map(() => '-'), 'did not run']];
        }
      }),
    );
    const table = markdownTable(['Detector', ...set.headings, 'Target'], rows.flat());
    console.log(`### ${set.name}\n\nTarget: ${set.target}.\n\n${table}\n`);
    await workbench.finished();
    console.error(`${set.name} took ${Math.round((performance.now() - started) / 1000)} s.`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
