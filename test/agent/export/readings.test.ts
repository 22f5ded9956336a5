import { expect, test } from 'vitest';
import { openStore } from '../../../agent/store/store.ts';
import { frameOf, quietLog } from '../../rigs/agent-parts.ts';
import { exportedLines } from '../../rigs/exported-lines.ts';
import { scratchFolder } from '../../rigs/picket.ts';

const T = Date.parse('2027-01-02T09:00:00Z');
const LEVEL = [{ name: 'level', unit: 'm' }];
const PUMP = [{ name: 'amps' }, { name: 'on' }];

async function stored(frames) {
  const dataDir = scratchFolder();
  const store = await openStore({ id: 'g', dataDir }, quietLog);
  for (const frame of frames) store.add(frame);
  await store.close();
  return (options) => exportedLines(dataDir, options);
}

const SITE = [
  frameOf('radar', LEVEL, T, [4.31]),
  frameOf('pump', PUMP, T, [12.5, 1]),
  frameOf('pump', PUMP, T + 1000, ['invalid', 0]),
];

test('CSV has a column per point, and a missing value is empty', async () => {
  expect((await stored(SITE))({})).toEqual([
    'time,pump.amps,pump.on,radar.level',
    '2027-01-02T09:00:00.000Z,12.5,1,4.31',
    '2027-01-02T09:00:01.000Z,,0,',
  ]);
});

test('a JSON line is one frame, with a quality for each value', async () => {
  const lines = (await stored(SITE))({ format: 'jsonl', from: '2027-01-02 10:00:01+01:00' });
  expect(lines.map((line) => JSON.parse(line))).toEqual([
    {
      time: '2027-01-02T09:00:01.000Z',
      device: 'pump',
      values: { amps: null, on: 0 },
      quality: { amps: 'invalid', on: 'good' },
    },
  ]);
});

test('points and times can be chosen, and a wrong choice is explained', async () => {
  const lines = await stored(SITE);
  expect(lines({ points: 'radar', to: '2027-01-02' })).toEqual(['time,radar.level', '2027-01-02T09:00:00.000Z,4.31']);
  expect(() => lines({ points: 'pump.amp' })).toThrow('Did you mean "pump.amps"?');
  expect(() => lines({ from: '2027-02-30' })).toThrow('is not a time');
  expect(() => lines({ from: '01/02/2027' })).toThrow('is not a time');
});

test("editing a device's points never changes what old rows mean", async () => {
  const lines = await stored([frameOf('pump', PUMP, T, [12.5, 1]), frameOf('pump', PUMP.toReversed(), T + 1, [0, 3])]);
  expect(lines({}).map((line) => line.split(',').slice(1).join())).toEqual(['pump.amps,pump.on', '12.5,1', '3,0']);
});

test('an export longer than a page misses and repeats nothing', async () => {
  const lines = await stored(Array.from({ length: 4500 }, (_, index) => frameOf('radar', LEVEL, T + index, [index])));
  expect(
    lines({})
      .slice(1)
      .map((line) => Number(line.split(',')[1])),
  ).toEqual([...Array(4500).keys()]);
});

test('a summary has the min, mean and max of each period, and leaves missing values out', async () => {
  const lines = await stored(
    [1, 'timeout', 2, 6, 5].map((value, at) => frameOf('radar', LEVEL, T + at * 15_000, [value])),
  );
  expect(lines({ summary: '1m' })).toEqual([
    'time,radar.level.min,radar.level.mean,radar.level.max',
    '2027-01-02T09:00:00.000Z,1,3,6',
    '2027-01-02T09:01:00.000Z,5,5,5',
  ]);
});

test('repair marks its estimates, also where no frame was stored, and changes nothing in the store', async () => {
  const level = (second) => 1 + (second % 20) / 10;
  const seconds = [...Array(400).keys()].filter((second) => second < 300 || second >= 330);
  const lines = await stored(
    seconds.map((at) => frameOf('radar', LEVEL, T + at * 1000, [at >= 200 && at < 230 ? 'timeout' : level(at)])),
  );
  const before = lines({});
  const rows = lines({ repair: true })
    .slice(1)
    .map((line) => line.split(',').map(Number));
  expect(rows).toHaveLength(400);
  for (const [at, [, value, isEstimate]] of rows.entries()) {
    expect(value).toBeCloseTo(level(at), 5);
    expect(isEstimate).toBe(Number(at >= 200 && at < 330 && at % 100 < 30));
  }
  expect(JSON.parse(lines({ repair: true, format: 'jsonl' })[210]).quality).toEqual({ level: 'estimated' });
  expect(lines({})).toEqual(before);
});

/** Frames and events from a clock that was `error` out, and its correction after they were compacted. */
async function corrected(error, values, events = []) {
  const dataDir = scratchFolder();
  const before = await openStore({ id: 'g', dataDir }, quietLog);
  for (const [at, value] of values.entries()) before.add(frameOf('radar', LEVEL, T + error + at * 1000, [value]));
  for (const { at, ...event } of events)
    before.journal.append({ ...event, time: new Date(T + error + at * 1000).toISOString() });
  await before.close();
  const after = await openStore({ id: 'g', dataDir }, quietLog);
  after.readings.correct(0, values.length, -error);
  after.journal.append({ type: 'clock.corrected', offset: -error, concerns: { firstSeq: 1, lastSeq: events.length } });
  await after.close();
  return (options) => exportedLines(dataDir, options);
}

test.each([0, -7, -12])('a summary of readings from a clock that was %i min out keeps to its periods', async (out) => {
  const lines = await corrected(out * 60_000, [...Array(2700).keys()]);
  const extremes = lines({ summary: '15m' }).map((line) => line.split(',').map(Number));
  expect(extremes.slice(1).map(([, min, , max]) => [min, max])).toEqual([
    [0, 899],
    [900, 1799],
    [1800, 2699],
  ]);
});

test("repair finds a sensor's fault where the clock's correction has put its readings", async () => {
  const isStuck = (at) => at >= 200 && at <= 230;
  const levels = Array.from({ length: 400 }, (_, at) => (isStuck(at) ? 9 : 1 + (at % 20) / 10));
  const evidence = { fault: 'frozen', origin: 'sensor', blame: ['radar.level'] };
  const lines = await corrected(-100_000, levels, [
    { at: 200, type: 'alarm.raised', alarm: 'a', evidence },
    { at: 230, type: 'alarm.cleared', alarm: 'a' },
  ]);
  const marks = lines({ repair: true }).map((line) => line.endsWith(',1'));
  expect(marks.slice(1)).toEqual(levels.map((_, at) => isStuck(at)));
});
