// Times every command, detector and API call of the built executable on a usual input and on ten times that.
// Usage: npm run bench:breadth -- [EXECUTABLE] [--only PATTERN] [--keep FOLDER]   A kept folder's inputs are reused.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { fileCases } from './breadth/file-cases.ts';
import { gatewayCases } from './breadth/gateway-cases.ts';
import { HEADER, rowOf, STEP } from './breadth/growth.ts';
import { Meter } from './breadth/meter.ts';
import { officeCases } from './breadth/office-cases.ts';
import { executableToMeasure } from './executable.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string', default: '' }, keep: { type: 'string' } },
});
const meter = new Meter(executableToMeasure(positionals[0]));
const cases = [fileCases, gatewayCases, officeCases]
  .flatMap((list) => list(meter))
  .filter(({ name, grows }) => new RegExp(values.only, 'i').test(`${name} by ${grows}`));
if (cases.length === 0) throw new Error(`No case matches "${values.only}".`);

const folder = resolve(values.keep ?? mkdtempSync(join(tmpdir(), 'picket-bench-')));
mkdirSync(folder, { recursive: true });
process.chdir(folder);
try {
  const start = await meter.command('--version');
  console.log(`Starting alone takes ${start.seconds.toFixed(2)} s and ${start.mebibytes.toFixed(0)} MiB.\n\n${HEADER}`);
  for (const item of cases) {
    try {
      const [usual, large] = [await item.run(item.usual), await item.run(STEP * item.usual)];
      const { line, isFlagged } = rowOf(item, usual, large, start);
      console.log(line);
      if (isFlagged) process.exitCode = 1;
    } catch (error) {
      console.log(`| ${item.name} | ${item.grows} | failed | | | | | |`);
      console.error((error as Error).message);
      process.exitCode = 1;
    }
  }
} finally {
  if (!values.keep) rmSync(folder, { recursive: true });
}
