import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seededRandom } from '../../../../foundation/random.ts';
import { Profile } from '../../../../models/detectors/discord/profile.ts';
import { topDiscords } from '../../../../models/detectors/discord/top.ts';
import { nextNearest } from '../../../../models/detectors/discord/warp.ts';

function bruteForce(query, candidate, { levelWeight, band }) {
  const { length } = query;
  const level = query.reduce((sum, each, at) => sum + each - candidate[at], 0) / length;
  const offset = (1 - Math.sqrt(levelWeight)) * level;
  let above = [0, ...Array(length).fill(Infinity)];
  for (let row = 1; row <= length; row++) {
    const costs = Array(length + 1).fill(Infinity);
    for (let column = Math.max(1, row - band); column <= Math.min(length, row + band); column++)
      costs[column] =
        (query[row - 1] - candidate[column - 1] - offset) ** 2 +
        Math.min(above[column], above[column - 1], costs[column - 1]);
    above = costs;
  }
  return Math.sqrt(above[length] / length);
}

test('the streaming distance equals brute force while the reference is rewritten', () => {
  const sizes = [fc.integer({ min: 4, max: 20 }), fc.integer({ min: 20, max: 90 }), fc.constantFrom(0, 0, 1, 3, 25)];
  const property = fc.property(
    fc.nat(),
    ...sizes,
    fc.constantFrom(0, 0.3, 1),
    (seed, width, length, band, levelWeight) => {
      const random = seededRandom(seed);
      const draw = seed % 3 === 0 ? () => random.below(3) : random.normal;
      const samples = Array.from({ length }, draw);
      const profile = new Profile(samples, new Float64Array(width), seed % 4 === 0 ? 0 : levelWeight);
      const allowed = new Set<number>();
      for (let step = 0; step < 80; step++) {
        if (random.uniform() < 0.2) {
          const position = random.below(length);
          samples[position] = draw();
          profile.rewrite(position, samples[position]);
          for (let back = 0; back < width; back++) allowed.delete(position - back);
        }
        for (const start of [0, 1, 2].map(() => random.below(length - width + 1))) {
          allowed.add(start);
          profile.allow(start);
        }
        const measure = { levelWeight, band };
        const { distance } = nextNearest(profile, draw(), measure);
        const all = [...allowed].map((start) => bruteForce(profile.window, samples.slice(start), measure));
        expect(distance).toBeCloseTo(Math.min(...all), 9);
      }
      profile.close();
    },
  );
  fc.assert(property, { seed: 1, numRuns: 80 });
});

test('a tie too close for single precision goes to the truly nearer window', () => {
  const query = [900.1, 903.7, 903.7, 901.3, 907.9, 902.2];
  const warped = [900.1, 903.7, 901.3, 901.3, 907.9, 902.2];
  const samples = [3e-7, 2e-7, 1e-7, 4e-7].flatMap((error) => [
    ...warped.map((each) => each + error),
    ...Array(26).fill(0),
  ]);
  const profile = new Profile(samples, new Float64Array(6), 1);
  for (const start of [0, 32, 64, 96]) profile.allow(start);
  expect(query.map((sample) => nextNearest(profile, sample, { levelWeight: 1, band: 1 })).at(-1)?.start).toBe(64);
});

test("the nearest window by warping is tslearn's", () => {
  const { series, cases } = JSON.parse(readFileSync(new URL('tslearn.json', import.meta.url), 'utf8'));
  for (const { query, band, start, distance } of cases) {
    const profile = new Profile(series, new Float64Array(query.length), 1);
    for (let at = 0; at + query.length <= series.length; at++) profile.allow(at);
    const match = query.map((sample) => nextNearest(profile, sample, { levelWeight: 1, band })).at(-1);
    expect(match.start).toBe(start);
    expect(match.distance * Math.sqrt(query.length)).toBeCloseTo(distance, 9);
  }
});

test('the top discords are those of brute force', () => {
  const sizes = [fc.integer({ min: 4, max: 9 }), fc.integer({ min: 0, max: 2 }), fc.integer({ min: 1, max: 3 })];
  const property = fc.property(fc.nat(), ...sizes, (seed, window, band, repeats) => {
    const random = seededRandom(seed);
    const values = Float64Array.from({ length: 160 }, () => (random.uniform() < 0.01 ? NaN : random.normal()));
    const at = (start) => values.subarray(start, start + window);
    const starts = [...values.keys()].filter((start) => start + window <= 160 && !at(start).includes(NaN));
    const apart = (sorted, count) =>
      sorted.reduce(
        (kept, each) =>
          kept.length < count && kept.every(({ start }) => Math.abs(start - each.start) >= window)
            ? kept.concat(each)
            : kept,
        [],
      );
    const scored = starts.map((start) => {
      const others = starts
        .filter((other) => Math.abs(other - start) >= window)
        .map((other) => ({ start: other, distance: bruteForce(at(start), at(other), { levelWeight: 1, band }) }));
      return {
        start,
        distance: apart(
          others.sort((a, b) => a.distance - b.distance),
          repeats,
        ).at(-1).distance,
      };
    });
    let open = scored;
    const found = topDiscords(values, { window, band, top: 3, repeats });
    expect(found).toHaveLength(3);
    for (const { start, neighbours } of found) {
      expect(neighbours.at(-1)?.distance).toBeCloseTo(Math.max(...open.map(({ distance }) => distance)), 9);
      open = open.filter((other) => Math.abs(other.start - start) >= window);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
}, 30_000);

test('in a long series, a shape that recurs only far away is no discord, and the rest equal brute force', () => {
  const random = seededRandom(5);
  const window = 4;
  const values = Float64Array.from({ length: 8400 }, random.normal);
  for (const start of [100, 8000]) values.set([9, -9, 9, -9], start);
  const nearest = new Float64Array(values.length - window + 1).fill(Infinity);
  for (let one = 0; one < nearest.length; one++) {
    for (let other = one + window; other < nearest.length; other++) {
      let squares = 0;
      for (let at = 0; at < window; at++) squares += (values[one + at] - values[other + at]) ** 2;
      if (squares < nearest[one]) nearest[one] = squares;
      if (squares < nearest[other]) nearest[other] = squares;
    }
  }
  const found = topDiscords(values, { window, top: 5, repeats: 1 });
  expect(found).toHaveLength(5);
  for (const { start, neighbours } of found) {
    expect(neighbours[0].distance).toBeCloseTo(Math.sqrt(Math.max(...nearest) / window), 9);
    nearest.fill(0, Math.max(0, start - window + 1), start + window);
  }
}, 30_000);
