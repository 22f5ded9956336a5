import { expect, test } from 'vitest';
import { seededRandom } from '../../../foundation/random.ts';
import { auto } from '../../../models/detectors/auto/auto.ts';
import { createPipeline } from '../../../models/pipeline/pipeline.ts';
import { healthy, replay, trained } from '../signals.ts';

const MONTH_ROWS = 2880;
const cycle = (row, period) => Math.sin((2 * Math.PI * row) / period);

function noise(rows, seed, memory = 0) {
  const random = seededRandom(seed);
  let level = 0;
  return Float64Array.from({ length: rows }, () => {
    level = memory * level + Math.sqrt(1 - memory ** 2) * random.normal();
    return level;
  });
}

const shifted = (column, from, by) => column.map((value, row) => (row >= from ? value + by : value));
const gauges = (rows, seed) =>
  [1, 2, 3].map((gain) => noise(rows, seed + gain).map((error, row) => gain * (10 * cycle(row, 96) + 0.2 * error)));

test('a shift of a steady level, too small for one reading to show, alarms and stands', () => {
  const model = trained('auto', [noise(1000, 1), noise(1000, 2)]);
  const { alarms, messages } = replay(model, [noise(600, 3), shifted(noise(600, 4), 200, 2.5)]);
  expect(messages).toEqual([expect.stringMatching(/^b .* above .*\(level\): process fault \(step\)$/)]);
  expect(alarms.indexOf(true)).toBeGreaterThanOrEqual(200);
  expect(alarms.slice(230)).not.toContain(false);
});

test('a gauge that leaves its partners, inside its own range, is the one blamed', () => {
  const model = trained('auto', gauges(1000, 0));
  const values = gauges(400, 10);
  values[1] = shifted(values[1], 200, 3);
  const pipeline = createPipeline(model);
  const { alarms, messages } = replay(model, values, { pipeline });
  expect(messages).toEqual([expect.stringMatching(/^b .*would go with .*\(relation\)/)]);
  expect(alarms.slice(220)).not.toContain(false);
  expect(pipeline.shares.indexOf(Math.max(...pipeline.shares))).toBe(1);
});

test('a small shift of all inputs at once is found', () => {
  const inputs = (seed) => [1, 2, 3, 4].map((input) => noise(1000, seed + input, 0.9));
  const values = inputs(10).map((column) => shifted(column, 500, -4));
  const { alarms, messages } = replay(trained('auto', inputs(0)), values, { to: 520 });
  expect(messages[0]).toContain('(joint shift)');
  expect(alarms.indexOf(true)).toBeGreaterThanOrEqual(500);
});

test('a regulated level that runs on past its turning point is a runaway', () => {
  const rising = healthy(260, 2).map((value, row) => value + 0.15 * Math.max(0, row - 200));
  const { alarms, messages } = replay(trained('auto', [healthy(960)]), [rising]);
  expect(messages).toEqual([expect.stringMatching(/^a has risen .*process fault \(runaway\)$/)]);
  expect(alarms.slice(212)).not.toContain(false);
});

test('a frozen sensor is reported as a sensor', () => {
  const values = gauges(400, 10);
  values[0].fill(values[0][200], 200);
  expect(replay(trained('auto', gauges(1000, 0)), values).messages).toEqual([
    expect.stringMatching(/^a .*stuck.*sensor fault \(frozen\)$/),
  ]);
});

test('a fault in the training data does not blunt the level check', () => {
  const model = trained('auto', [noise(2000, 1).fill(40, 300, 340)]);
  expect(replay(model, [shifted(noise(300, 3), 200, 3)]).alarms.at(-1)).toBe(true);
});

test('a year of days and seasons, learnt from two weeks, stays within twice the budget', () => {
  const year = noise(13 * MONTH_ROWS, 1, 0.8).map((error, row) => 3 * cycle(row, 96) + 8 * cycle(row, 35040) + error);
  const { messages } = replay(trained('auto', [year.slice(0, 14 * 96)]), [year], { from: 14 * 96 });
  expect(messages.length).toBeLessThanOrEqual(2 * 12);
});

test('with a long history, the false alarms follow the rate asked for', () => {
  const model = trained('auto', [noise(6 * MONTH_ROWS, 1, 0.5)], { falseAlarmsPerMonth: 4 });
  const rate = replay(model, [noise(12 * MONTH_ROWS, 2, 0.5)]).messages.length / 12;
  expect(rate).toBeGreaterThan(4 / 4);
  expect(rate).toBeLessThan(4 * 2);
});

test('it says what it chose for each input, and records what was normal', () => {
  const bit = healthy(960).map((value) => Number(value > 2));
  const model = trained('auto', [noise(960, 1), healthy(960), bit]);
  expect(auto.summary(model.parameters, model.inputs).join('\n')).toMatch(
    /Level of a.*Runaway of b.*No level check on c/s,
  );
  expect(model.training.rows).toBe(960);
  expect(model.training.normals[0].spread).toBeCloseTo(1, 0);
});

test('a level at the edge of its band is one alarm, is not learnt as normal, and clears when it is back', () => {
  const model = trained('auto', [noise(400, 1)]);
  const [{ halfWidth }] = model.parameters.levels;
  const values = shifted(shifted(noise(900, 3), 100, 1.1 * halfWidth), 700, -1.1 * halfWidth);
  const { alarms, messages } = replay(model, [values]);
  expect(messages).toHaveLength(1);
  expect(alarms.slice(150, 700)).not.toContain(false);
  expect(alarms.slice(730)).not.toContain(true);
});

test('a large fault ends at the edge of the band, though the level settles off its centre', () => {
  const model = trained('auto', [noise(400, 1)]);
  const [{ halfWidth }] = model.parameters.levels;
  const quiet = noise(500, 3).map((value) => value / 2);
  const { alarms } = replay(model, [shifted(shifted(quiet, 100, 3 * halfWidth), 300, -2.5 * halfWidth)]);
  expect(alarms.slice(120, 300)).not.toContain(false);
  expect(alarms.slice(340)).not.toContain(true);
});

const smoothWell = (rows, seed) => noise(rows, seed).map((error, row) => 2 + 0.5 * cycle(row, 96) + 0.001 * error);
/** From row 228 the well falls by about 0.025 a row, so the sum rises about as fast as a healthy one does. */
const reversed = () => smoothWell(238, 2).map((value, row) => value + 0.06 * Math.max(0, row - 228));

test('a falling level that turns sharply and rises is a runaway, even at a healthy pace', () => {
  const { alarms, messages } = replay(trained('auto', [smoothWell(960, 1)]), [reversed()]);
  expect(messages).toEqual([expect.stringMatching(/^a has risen .*process fault \(runaway\)$/)]);
  expect(alarms.indexOf(true)).toBe(232);
  expect(alarms.slice(232)).not.toContain(false);
});

test('a model that holds no usual turn judges the pace alone', () => {
  const model = trained('auto', [smoothWell(960, 1)]);
  for (const side of model.parameters.regulations[0].sides) delete side.turn;
  expect(auto.parameters(1).safeParse(model.parameters).success).toBe(true);
  expect(replay(model, [reversed()]).messages).toEqual([]);
});

test('the sharp turns of a well that fills and is pumped down are healthy', () => {
  const well = (seed) => noise(960, seed).map((error, row) => 1 + Math.abs((row % 60) - 30) / 30 + 0.001 * error);
  expect(replay(trained('auto', [well(1)]), [well(2)]).messages).toEqual([]);
});
