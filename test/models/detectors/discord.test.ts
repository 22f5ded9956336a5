import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seededRandom } from '../../../foundation/random.ts';
import { newProfile, rewrite, slide } from '../../../models/detectors/discord/profile.ts';
import { createPipeline } from '../../../models/pipeline/pipeline.ts';
import { healthy, replay, trained } from '../signals.ts';

function bruteForce({ reference, penalties }, window, levelWeight) {
  const distances = Array.from(penalties, (penalty, start) => {
    const differences = window.map((sample, offset) => sample - reference[start + offset]);
    const level = differences.reduce((sum, each) => sum + each) / window.length;
    const shape = differences.reduce((sum, each) => sum + (each - level) ** 2, 0) / window.length;
    return Math.sqrt(shape + levelWeight * level ** 2) + penalty;
  });
  return Math.min(...distances);
}

test('the streaming distance equals brute force while the reference is rewritten', () => {
  const sizes = [fc.integer({ min: 4, max: 20 }), fc.integer({ min: 20, max: 90 })];
  const property = fc.property(fc.nat(), ...sizes, fc.constantFrom(0, 0.3, 1), (seed, width, length, levelWeight) => {
    const random = seededRandom(seed);
    const profile = newProfile(Float64Array.from({ length }, random.normal), width);
    profile.penalties.set(profile.penalties.map((_, start) => (start > 0 && random.uniform() < 0.3 ? Infinity : 0)));
    const stream = Array(width).fill(0);
    for (let step = 0; step < 100; step++) {
      if (random.uniform() < 0.5) rewrite(profile, random.below(length), random.normal());
      stream.push(random.normal());
      const distance = slide(profile, stream.at(-1), levelWeight);
      expect(distance).toBeCloseTo(bruteForce(profile, stream.slice(-width), levelWeight), 9);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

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

test('the reference is bounded, in training and after it', () => {
  const long = trained('discord', [healthy(14_000)]);
  expect(long.parameters[0].samples.length).toBeLessThanOrEqual(6144);
  const pipeline = createPipeline(long);
  const size = () => pipeline.save().judge.detector.scorers[0].profile.reference.length;
  const before = size();
  expect(replay(long, [healthy(5000, 2)], { pipeline }).messages).toEqual([]);
  expect(size()).toBe(before);
}, 30_000);
