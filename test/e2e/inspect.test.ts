import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workbook } from '../agent/datafiles/files.ts';
import { picket, scratchFolder } from '../rigs/picket.ts';

function inspect(content: string | Buffer, ...options: string[]) {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'data'), content);
  return picket(['inspect', 'data', ...options], { cwd, env: { TZ: 'Asia/Tokyo' } });
}

const FILE =
  'time;level;spare\n31.01.2027 10:00;1,5;Bad\n31.01.2027 10:10;-9999;Bad\n31.01.2027 10:20;2,5;Bad\n31.01.2027 12:20;5;Bad\n';

test('the JSON counts only real values, and its times are UTC in any zone', async () => {
  expect(JSON.parse((await inspect(FILE, '--json')).stdout)).toEqual({
    rows: 4,
    first: '2027-01-31T10:00:00.000Z',
    last: '2027-01-31T12:20:00.000Z',
    columns: [
      { name: 'level', count: 3, min: 1.5, max: 5, mean: 3 },
      { name: 'spare', count: 0, min: null, max: null, mean: null },
    ],
  });
});

test('people are shown the interval, the gaps and what was assumed', async () => {
  const { stdout } = await inspect(FILE);
  expect(stdout).toMatch(/Interval +10 min\nGaps +1 gap; the longest is 2 h, after 2027-01-31T10:20/);
  expect(stdout).toContain('Dates are read as day/month/year.');
});

test('a file without times has no first and last', async () => {
  expect(JSON.parse((await inspect('a,b\n1,2\n3,4\n', '--json')).stdout)).toMatchObject({
    rows: 2,
    first: null,
    last: null,
  });
});

test('the executable reads a workbook', async () => {
  const file = workbook({
    About: [['Well 14']],
    Data: [
      ['time', 'level'],
      [{ days: 45356.5 }, 2],
    ],
  });
  const { stdout } = await inspect(file, '--json', '--sheet', 'Data');
  expect(JSON.parse(stdout)).toMatchObject({
    first: '2024-03-05T12:00:00.000Z',
    columns: [{ name: 'level', mean: 2 }],
  });
});

test('dates that could be read two ways stop the command, and name the option', async () => {
  const { code, stdout, stderr } = await inspect('time,level\n01/02/2027 10:00,1\n', '--json');
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toContain('--date-order');
});
