// Masks real stretches and compares `detect --repair` with a straight line. Usage: npm run bench:repair -- DATA_DIR [EXECUTABLE]
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readDataFile } from '../../agent/datafiles/data-file.ts';
import { formatDuration } from '../../foundation/duration.ts';
import { seededRandom } from '../../foundation/random.ts';
import { executableToMeasure, refuse, typedPath } from './executable.ts';

const SIGNALS = [
  ['pump-station/hsy-blominmaki.csv', 'L1'],
  ['pump-station/hsy-blominmaki.csv', 'F1'],
  ['logan-river/TonyGrove2019.csv', 'stage_cor'],
  ['logan-river/MainStreet2019.csv', 'stage_cor'],
];
const MASKS = 20;
const data = typedPath(process.argv[2] ?? '');
const absent = SIGNALS.find(([file]) => !existsSync(join(data, file)));
if (absent) refuse(`Give the folder that holds ${absent[0]}: npm run bench:repair -- FOLDER`);
const executable = executableToMeasure(process.argv[3]);
const folder = mkdtempSync(join(tmpdir(), 'picket-bench-'));
const picket = (...args: string[]): unknown => execFileSync(executable, args, { cwd: folder, stdio: 'ignore' });

console.log('| Signal | Masked | Repair, RMS error | Straight line | Ratio |\n|---|---|---|---|---|');
for (const [file, column] of SIGNALS) {
  const { times, values } = (await readDataFile(join(data, file), { columns: [column] })).table;
  const [truth] = values;
  for (const length of [8, 32, 96]) {
    const random = seededRandom(length);
    const squares = { repair: 0, line: 0, count: 0 };
    for (let mask = 0; mask < MASKS; mask++) {
      const start = 1 + random.below(truth.length - length - 2);
      if (truth.subarray(start - 1, start + length + 1).some(Number.isNaN)) continue;
      const isBlank = (row: number): boolean => (row >= start && row < start + length) || Number.isNaN(truth[row]);
      const rows = Array.from(
        times,
        (time, row) => `${new Date(time).toISOString()},${isBlank(row) ? 'NaN' : truth[row]}`,
      );
      writeFileSync(join(folder, 'masked.csv'), ['time,x', ...rows].join('\n'));
      // A limit that is never reached, so that only what is missing is filled.
      if (squares.count === 0) picket('train', 'masked.csv', '--kind', 'limit', '--set', 'above=1e12', '--out', 'm');
      picket('detect', 'masked.csv', '--model', 'm', '--repair', '--scores', 'out.csv');
      const lines = readFileSync(join(folder, 'out.csv'), 'utf8').split('\n');
      for (let row = start; row < start + length; row++) {
        const line = truth[start - 1] + ((truth[start + length] - truth[start - 1]) * (row - start + 1)) / (length + 1);
        squares.repair += (Number.parseFloat(lines[row + 1].split(',')[3]) - truth[row]) ** 2;
        squares.line += (line - truth[row]) ** 2;
        squares.count++;
      }
    }
    const [repair, line] = [squares.repair, squares.line].map((sum) => Math.sqrt(sum / squares.count));
    const cells = [
      `${file} \`${column}\``,
      formatDuration(length * (times[1] - times[0])),
      repair.toPrecision(3),
      line.toPrecision(3),
      (repair / line).toFixed(2),
    ];
    console.log(`| ${cells.join(' | ')} |`);
  }
}
rmSync(folder, { recursive: true });
