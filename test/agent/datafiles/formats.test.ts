import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { read, workbook, zip } from './files.ts';

const TIMES = ['2024-03-05T10:00:00.000Z', '2024-03-05T10:10:00.000Z'];
const CLEAN = { columns: ['level'], times: TIMES, values: [[1.234, 2.345]] };

describe('a workbook', () => {
  const rows = [
    ['Well 14'],
    [],
    ['time', 'level'],
    [{ days: 45356.41666666 }, 1.234],
    [{ days: 45356.42361111 }, 2.345],
  ];

  test('gives whole seconds and exact numbers, from the sheet with the readings', async () => {
    const result = await read(workbook({ About: [['Site', 14]], Data: rows }), { decimal: 'comma' });
    expect(result).toMatchObject(CLEAN);
    expect(result.notes).toContain('Sheet "Data" is read');
  });

  test('may have the date and the time of day in two columns', async () => {
    const split = [
      ['Date', 'Time', 'level'],
      [{ days: 45356 }, { days: 10 / 24 }, 1.234],
      [{ days: 45356 }, { days: 61 / 144 }, 2.345],
    ];
    expect(await read(workbook({ Data: split }))).toMatchObject(CLEAN);
  });

  test('keeps fractions of a second where rows are that close', async () => {
    const fast = [0, 1, 2].map((tenth) => [{ days: 45356 + tenth / 864_000 }, tenth]);
    const { times } = await read(workbook({ Data: [['time', 'level'], ...fast] }));
    expect(times.map((time) => time.slice(17))).toEqual(['00.000Z', '00.100Z', '00.200Z']);
  });

  test('may have a chart on a sheet of its own', async () => {
    expect(await read(workbook({ Chart1: [], Data: rows }))).toMatchObject(CLEAN);
  });

  test("in the strict format is not read in the machine's zone", async () => {
    vi.stubEnv('TZ', 'Asia/Tokyo');
    onTestFinished(() => void vi.unstubAllEnvs());
    const strict = TIMES.map((time, row) => [{ iso: time.slice(0, 19) }, CLEAN.values[0][row]]);
    expect(await read(workbook({ Data: [['time', 'level'], ...strict] }))).toMatchObject(CLEAN);
    expect(new Date(0).getHours()).toBe(9);
  });

  test('has its sheet chosen by name', async () => {
    const file = workbook({ North: [...rows, [{ days: 45357 }, 9]], South: rows });
    expect(await read(file, { sheet: 'south' })).toMatchObject(CLEAN);
    await expect(read(file, { sheet: 'Sooth' })).rejects.toThrow('Did you mean "South"');
  });

  test('is refused if it would fill the memory', async () => {
    await expect(read(zip({ 'a.xml': Buffer.alloc(257 * 2 ** 20) }, 10))).rejects.toThrow('256 MiB');
    await expect(read(zip({ 'a.xml': '' }, 2 ** 31))).rejects.toThrow('256 MiB');
    await expect(read(zip({ 'a.xml': '<c r="XFD10000"/>' }))).rejects.toThrow('million cells');
    await expect(read(zip({ 'a.xml': '<row r="300001"/>' }))).rejects.toThrow('300,000 rows');
  });
});

describe("Picket's JSON lines", () => {
  const lines = (...objects: object[]) => objects.map((object) => JSON.stringify(object)).join('\n');

  test('give a column for each point, as the CSV export does', async () => {
    const file = lines(
      { time: TIMES[0], device: 'well', values: { level: 1.234 }, quality: { level: 'good' } },
      { time: TIMES[0], device: 'pump', values: { amps: null }, quality: { amps: 'timeout' } },
      { time: TIMES[1], device: 'pump', values: { amps: -9999 }, quality: { amps: 'good' } },
    );
    const { columns, times, values } = await read(`time,well.level,pump.amps\n${TIMES[0]},1.234,\n${TIMES[1]},,-9999`);
    expect(await read(file)).toMatchObject({ columns, times, values });
    await expect(read(`${file}\n{"time":`)).rejects.toThrow(':4: this is not a line');
  });

  test('of summaries give three columns for each point', async () => {
    const file = lines({ time: TIMES[0], points: { 'a.b': { count: 9, min: 1, mean: 2, max: 3 } } });
    expect(await read(file)).toMatchObject({ columns: ['a.b.min', 'a.b.mean', 'a.b.max'], values: [[1], [2], [3]] });
  });
});

test('UTF-16 is refused with the option that reads it', async () => {
  const file = Buffer.from(`\ufefftime\tlevel\r\n${TIMES[0]}\t1.234\r\n${TIMES[1]}\t2.345`, 'utf16le');
  await expect(read(file)).rejects.toThrow('--encoding utf-16le');
  expect(await read(file, { encoding: 'utf-16le' })).toMatchObject(CLEAN);
});

test('rows without times are spaced evenly, and a missing row keeps its place', async () => {
  const { times, values, notes } = await read('level\n1.5\nNaN\nsensor cleaned\n3\n', { assumedInterval: 3_600_000 });
  expect(times.map((time) => time.slice(11, 16))).toEqual(['00:00', '01:00', '02:00']);
  expect(values).toEqual([[1.5, Number.NaN, 3]]);
  expect(notes).toContain('--interval');
});

test("a USGS file's zone column gives each row's offset", async () => {
  const file =
    '# USGS\ndatetime\ttz_cd\tlevel\n20d\t6s\t14n\n2024-03-05 05:00\tEST\t1.234\n2024-03-05 06:10\tEDT\t2.345';
  expect(await read(file)).toMatchObject(CLEAN);
});

test.each([
  ['Timestamp,Value,Quality', 'Good', 'Bad'],
  ['Timestamp,Level,Level Quality', '192', '0'],
])('a wide table loses the values that its quality column doubts: %s', async (header, good, bad) => {
  const file = `${header}\n${TIMES[0]},1,${good}\n${TIMES[1]},0,${bad}\n2024-03-06T00:00:00Z,2,${good}`;
  expect((await read(file)).values).toEqual([[1, Number.NaN, 2]]);
});
