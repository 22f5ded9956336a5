// Size at rest and export speed, through the built executable. Usage: npm run bench:store -- [EXECUTABLE] [DAYS]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DAY, HOUR, SECOND } from '../../foundation/duration.ts';
import { executableToMeasure } from './executable.ts';
import { DEVICES, databaseOf, fill, POINTS, repeat, START, signal } from './filled-store.ts';

const executable = executableToMeasure(process.argv[2]);
const days = Number(process.argv[3] ?? 90);

function timeExport(title: string, config: string, ...options: string[]): void {
  const command = ['-f', '%e s, peak %M KiB', executable, 'export', '-c', config, ...options];
  const { stderr } = spawnSync('/usr/bin/time', command, { stdio: ['ignore', 'ignore', 'pipe'], encoding: 'utf8' });
  console.log(`${title}: ${stderr.trim()}`);
}

const CASES: [title: string, valueAt: (time: number, point: number) => number, scale?: number][] = [
  ['16-bit, noise 0.1%', (time, point) => Math.round(10 * signal(time, point, 0.001)) / 10, 0.1],
  ['16-bit, noise 1%', (time, point) => Math.round(10 * signal(time, point, 0.01)) / 10, 0.1],
  ['float32, noise 1%', (time, point) => Math.fround(signal(time, point, 0.01))],
  ['float32, noise 0.1%', (time, point) => Math.fround(signal(time, point, 0.001))],
];
for (const [index, [title, valueAt, scale]] of CASES.entries()) {
  const isLast = index === CASES.length - 1;
  const span = isLast ? DAY : 2 * HOUR;
  const config = join(mkdtempSync(join(tmpdir(), 'picket-bench-')), 'picket.yaml');
  writeFileSync(config, 'gateway: { id: bench }');
  await fill(config, span, valueAt, scale);
  const bytes = statSync(databaseOf(config)).size / ((DEVICES * POINTS * span) / SECOND);
  console.log(`At rest, ${title}: ${bytes.toFixed(2)} bytes a reading`);
  if (isLast) {
    repeat(config, days);
    const date = new Date(START + Math.floor(days / 2) * DAY).toISOString().slice(0, 10);
    timeExport(`A day of one point from ${days} days`, config, '--points', 'd3.p7', '--from', date, '--to', date);
    timeExport('A day of all 200 points', config, '--from', date, '--to', date);
  }
  rmSync(join(config, '..'), { recursive: true });
}
