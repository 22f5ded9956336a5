import { describe, expect, test } from 'vitest';
import { seededRandom } from '../../../foundation/random.ts';
import { movingPca } from '../../../models/detectors/moving-pca/index.ts';
import { oneClassSvm } from '../../../models/detectors/one-class-svm/index.ts';
import { solve } from '../../../models/detectors/one-class-svm/smo.ts';
import { robustRegression } from '../../../models/detectors/robust-regression/index.ts';

const interval = 900_000;

/** Gauges near 100 that share a daily swing of 10, with noise of 0.3. `change` may alter each reading. */
function gauges(count, inputs, seed, change = (value, _input, _row) => value) {
  const random = seededRandom(seed);
  return Array.from({ length: count }, (_, row) => {
    const swing = 10 * Math.sin((2 * Math.PI * row) / 24);
    const values = Float64Array.from({ length: inputs }, (_, at) =>
      change(100 + swing + 0.3 * random.normal(), at, row),
    );
    return { time: row * interval, steps: 1, values };
  });
}

function fitted(kind, rows, settings = {}) {
  const inputs = Array.from(rows[0].values, (_, input) => `g${input}`);
  const model = kind
    .parameters(inputs.length)
    .parse(kind.fit(rows, kind.settings.parse(settings), { inputs, interval, seed: 1 }));
  const detector = kind.detector(model, { interval, threshold: kind.leastThreshold });
  return {
    model,
    detector,
    summary: kind.summary(model, inputs).join(' '),
    alarmShare: (later) => later.filter((row) => !(detector.score(row) <= kind.leastThreshold)).length / later.length,
    blamed: () => [...inputs.keys()].filter((input) => detector.shares[input] > kind.leastThreshold),
  };
}

describe.each([movingPca, robustRegression, oneClassSvm])('$name', (kind) => {
  test.each([
    [1, 72],
    [4, 72],
    [100, 72],
    [100, 600],
    [3, 30_000],
  ])('with %i inputs and %i rows it tells a fault from health, and blames it alone', (inputs, count) => {
    const { alarmShare, blamed, detector, model } = fitted(kind, gauges(count, inputs, 1));
    expect(alarmShare(gauges(200, inputs, 2))).toBeLessThan(0.03);
    expect(alarmShare(gauges(5, inputs, 3, (value, input) => (input === 0 ? 250 : value)))).toBe(1);
    expect(blamed()).toEqual([0]);
    expect(detector.describe(0, { name: 'g0', unit: 'um' })).toMatch(/^g0 is 250 um, .* [\d.]+ um/);
    expect(JSON.stringify(model).length).toBeLessThan(400_000);
  });

  test('a missing input is not blamed, and the others are still judged', () => {
    const { alarmShare, blamed, detector } = fitted(kind, gauges(500, 4, 1));
    expect(alarmShare(gauges(100, 4, 2, (value, input) => (input === 1 ? NaN : value)))).toBe(0);
    expect(alarmShare(gauges(5, 4, 3, (value, input) => [value, NaN, 250, value][input]))).toBe(1);
    expect(blamed()).toEqual([2]);
    expect(detector.shares[1]).toBeNaN();
  });

  test('it learns through holes, faults and an input that was never seen', () => {
    const spoil = (value, input, row) => {
      if (input === 3 || (row + input) % 5 === 0) return NaN;
      return input === 0 && row >= 200 && row < 212 ? 250 : value;
    };
    const { alarmShare } = fitted(kind, gauges(500, 4, 1, spoil));
    expect(alarmShare(gauges(200, 4, 2))).toBeLessThan(0.02);
    expect(alarmShare(gauges(5, 4, 3, (value, input) => (input === 0 ? 250 : value)))).toBe(1);
  });

  test('constant inputs are healthy until one moves', () => {
    const { alarmShare } = fitted(
      kind,
      gauges(100, 2, 1, () => 5),
    );
    expect(alarmShare(gauges(100, 2, 1, () => 5))).toBe(0);
    expect(alarmShare(gauges(5, 2, 1, (_, input) => 5 + input))).toBe(1);
  });
});

test.each([movingPca, robustRegression])('$name blames two small offsets within the usual range', (kind) => {
  const { alarmShare, blamed } = fitted(kind, gauges(500, 8, 1));
  expect(alarmShare(gauges(48, 8, 2, (value, input) => value + ([0, 4, 0, 0, 0, -5][input] ?? 0)))).toBe(1);
  expect(blamed()).toEqual([1, 5]);
});

test.each(['calibrated', 'three-sigma'])('the window finds a loss of gain that single rows hide (%s)', (rule) => {
  const { alarmShare, blamed, detector } = fitted(movingPca, gauges(3000, 4, 1), { window: '24h', rule });
  const weaker = gauges(300, 4, 2, (value, input) => (input === 2 ? 100 + 0.95 * (value - 100) : value));
  expect(alarmShare(weaker.slice(0, 90))).toBeLessThan(0.1);
  expect(alarmShare(weaker.slice(90))).toBeGreaterThan(0.9);
  expect(blamed()).toEqual([2]);
  expect(detector.describe(2, { name: 'g2' })).toContain('has not moved with the other inputs');
});

test('robust-regression says so when no inputs form a pair', () => {
  const random = seededRandom(1);
  expect(
    fitted(
      robustRegression,
      gauges(200, 3, 1, () => random.normal()),
    ).summary,
  ).toMatch(/^No two inputs/);
});

test('losing its partner does not clear a blamed input', () => {
  const { alarmShare, detector } = fitted(robustRegression, gauges(200, 2, 1));
  expect(alarmShare(gauges(1, 2, 2, (value, input) => value + 5 * input))).toBe(1);
  detector.score({ time: 0, steps: 1, values: Float64Array.of(NaN, 105) });
  expect(detector.shares[1]).toBeNaN();
});

test('the solver is still optimal when its cache overflows', () => {
  const random = seededRandom(1);
  const points = Array.from({ length: 3000 }, () => Float64Array.of(random.normal(), random.normal()));
  const { weights, rho } = solve(points, 0.5, 0.5);
  expect(weights.reduce((sum, weight) => sum + weight)).toBeCloseTo(1500, 6);
  points.slice(0, 100).forEach(([x, y], at) => {
    const sum = points.reduce(
      (total, [u, v], other) => total + weights[other] * Math.exp(-0.5 * ((x - u) ** 2 + (y - v) ** 2)),
      0,
    );
    if (weights[at] > 0) expect(sum).toBeLessThan(rho + 0.02);
    if (weights[at] < 1) expect(sum).toBeGreaterThan(rho - 0.02);
  });
});
