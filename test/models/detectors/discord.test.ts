import { serialize } from 'node:v8';
import { expect, test } from 'vitest';
import { encodeModel } from '../../../models/model-file.ts';
import { createPipeline } from '../../../models/pipeline/pipeline.ts';
import { healthy, replay, trained } from '../signals.ts';

const model = trained('discord', [healthy(1920)]);
const withSurges = (values, ...starts) => {
  for (const start of starts)
    for (let row = 0; row < 8; row++) values[start + row] += 0.8 * Math.sin((Math.PI * row) / 8);
  return values;
};

test('a repeated fault scores as high as the first', () => {
  const { scores, messages } = replay(model, [withSurges(healthy(700, 2), 200, 392, 584)]);
  expect(messages).toHaveLength(3);
  expect(Math.max(...scores.slice(584))).toBeGreaterThan(0.8 * Math.max(...scores.slice(200, 230)));
});

test('a fault that is in the training data still alarms', () => {
  const tainted = trained('discord', [withSurges(healthy(1920), 200)]);
  expect(replay(tainted, [withSurges(healthy(400, 2), 200)]).messages).toHaveLength(1);
});

test('a long dropout to zero stays in alarm, although its windows match each other', () => {
  expect(replay(model, [healthy(3000, 2).fill(0, 200)]).alarms.slice(200)).not.toContain(false);
});

test('a moved set point is one alarm, unless level is told to count', () => {
  const moved = healthy(600, 2).map((value, row) => value + (row < 200 ? 0 : 3));
  const { alarms, messages } = replay(model, [moved]);
  expect([messages.length, alarms.at(-1)]).toEqual([1, false]);
  expect(replay(trained('discord', [healthy(1920)], { levelWeight: 1 }), [moved]).alarms.at(-1)).toBe(true);
});

test('the last digit flickering on a flat line is no shape', () => {
  const flicker = (every) => Float64Array.from({ length: 960 }, (_, row) => (row % every === 0 ? 2.01 : 2));
  expect(replay(trained('discord', [flicker(200)]), [flicker(3)]).messages).toEqual([]);
});

test('a value frozen at an ordinary level stays in alarm until it moves', () => {
  const values = healthy(1500, 2);
  const { alarms } = replay(model, [values.fill(values[200], 200, 1200)]);
  expect(alarms.slice(215, 1200)).not.toContain(false);
  expect(alarms.at(-1)).toBe(false);
});

test('time warping catches each repeat of a fault, and a whole dropout', () => {
  const warping = trained('discord', [healthy(1920)], { distance: 'dtw' });
  expect(replay(warping, [withSurges(healthy(700, 2), 200, 392, 584)]).messages).toHaveLength(3);
  expect(replay(warping, [healthy(1000, 2).fill(0, 200)]).alarms.slice(200)).not.toContain(false);
});

test('a band without time warping is refused', () => {
  expect(() => trained('discord', [healthy(960)], { band: '1h' })).toThrow('Set "distance" to dtw');
});

test('a long history is kept whole in a small file, and the saved state does not grow', () => {
  const long = trained('discord', [healthy(14_000)]);
  expect(long.parameters[0].samples).toHaveLength(14_000);
  expect(encodeModel(long).length).toBeLessThan(12 * 14_000);
  const pipeline = createPipeline(long);
  expect(replay(long, [healthy(5000, 2)], { pipeline }).messages).toEqual([]);
  expect(serialize(pipeline.save()).length).toBeLessThan(25_000);
}, 30_000);
