import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { seededRandom } from '../../foundation/random.ts';
import { picket, scratchFolder } from '../rigs/picket.ts';

const time = (row: number) => new Date(Date.UTC(2026, 0, 1) + row * 300_000).toISOString();

/** A dropout, the same surge twice, missing values and a long gap. */
function discords(...options: string[]) {
  const random = seededRandom(1);
  const levels = Array.from({ length: 3000 }, (_, row) => 2 + Math.sin(row / 8) + 0.02 * random.normal());
  levels.fill(0, 500, 800);
  for (const start of [1200, 2205]) for (let row = 0; row < 10; row++) levels[start + row] += 1.5;
  const rows = levels.map((level, row) => `${time(row)},${row % 97 === 0 ? '' : level.toFixed(3)}`);
  rows.splice(1600, 77);
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'data.csv'), `time,level\n${rows.join('\n')}\n`);
  return picket(['discords', 'data.csv', ...options], { cwd });
}

test.each(['euclidean', 'dtw'])('%s lists a whole dropout, and both times that a fault occurs', async (distance) => {
  const { stdout } = await discords('--top', '3', '--distance', distance, '--json');
  const [flat, ...shapes] = JSON.parse(stdout).columns[0].discords;
  expect(flat).toMatchObject({ kind: 'flat', start: time(500), end: time(799), max: 0 });
  for (const row of [1205, 2210])
    expect(shapes.filter(({ start, end }) => start <= time(row) && time(row) <= end)).toHaveLength(1);
  for (const shape of shapes) expect(shape.neighbours[0].distance).toBeLessThan(shape.distance / 2);
});

test('people are shown a table', async () => {
  expect((await discords('--window', '1h')).stdout).toMatch(
    /level, in stretches of 1 h \(12 rows\)\n.*Nearest neighbour \(distance\)\n.*flat at 0/,
  );
});

test.each([
  [['--top', '0'], 'must be a whole number'],
  [['--window', '5m'], 'must be 4 to 512'],
  [['--band', '10m'], 'Add --distance dtw'],
])('%s is refused', async (options, message) => {
  expect((await discords(...options)).stderr).toContain(message);
});
