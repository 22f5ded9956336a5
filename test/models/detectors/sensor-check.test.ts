import { expect, test } from 'vitest';
import { seededRandom } from '../../../foundation/random.ts';
import { healthy, replay, trained } from '../signals.ts';

const model = trained('sensor-check', [healthy(1920)]);
const random = seededRandom(9);
const from200 = (change) => healthy(400, 2).map((value, row) => (row < 200 ? value : change(value, row - 200)));

test.each([
  ['spike or step', (value, row) => (row === 0 ? value + 1 : value)],
  ['out of range', () => -9999],
  ['rate of change', (value, row) => value + 0.35 * Math.min(row, 10)],
  ['flat line', () => 2.25],
  ['collapsed spread', () => 2.25 + 1e-5 * random.normal()],
  ['widened spread', (value, row) => value + Math.min(0.17, 0.01 * row) * (row % 2 ? 1 : -1)],
])('names the failed test: %s', (name, change) => {
  const { alarms, messages } = replay(model, [from200(change)]);
  expect(alarms.indexOf(true)).toBeGreaterThanOrEqual(200);
  expect(messages[0]).toContain(`(${name})`);
});

test('an input that is missing while another reports is named', () => {
  const pair = trained('sensor-check', [healthy(960), healthy(960, 2)]);
  expect(replay(pair, [healthy(400, 3), from200(() => NaN)]).messages).toEqual([
    expect.stringMatching(/^b .*\(missing\)/),
  ]);
});

test('a stuck sensor stays in alarm however long it is stuck', () => {
  expect(replay(model, [healthy(9000, 2).fill(2.25, 200)]).alarms.slice(206)).not.toContain(false);
});

test('a step is one alarm, after which the new level is normal', () => {
  const { alarms, messages } = replay(model, [from200((value) => value + 1.5)]);
  expect(messages).toHaveLength(1);
  expect(alarms.slice(230)).not.toContain(true);
});

test('a coarse sensor may be flat', () => {
  const coarse = (seed) => healthy(1920, seed).map((value) => Math.round(value * 4) / 4);
  expect(replay(trained('sensor-check', [coarse(1)]), [coarse(2)]).messages).toEqual([]);
});

test('a pump may start, stop and rest at zero for any time', () => {
  const current = (seed) => healthy(1920, seed).map((value, row) => (row % 60 < 20 ? 10 * value : 0));
  expect(replay(trained('sensor-check', [current(1)]), [current(2).fill(0, 500, 1500)]).messages).toEqual([]);
});

test('a few faults in training do not blind it', () => {
  const history = healthy(1920).fill(0, 400, 430);
  for (const row of [100, 1200, 1700]) history[row] = 30;
  const spiked = from200((value, row) => (row === 0 ? value + 1 : value)).fill(2.25, 300);
  expect(replay(trained('sensor-check', [history]), [spiked]).messages).toHaveLength(2);
});

test('a step that training saw again and again is routine', () => {
  const current = (seed) => healthy(3600, seed).map((value, row) => value + (row % 900 < 300 ? 0 : 30));
  expect(replay(trained('sensor-check', [current(1)]), [current(2)]).messages).toEqual([]);
});

test('one spike is one alarm', () => {
  expect(replay(model, [from200((value, row) => (row === 0 ? value + 10 : value))]).messages).toHaveLength(1);
});
