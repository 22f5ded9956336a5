import { expect, test } from 'vitest';
import { seededRandom } from '../../../foundation/random.ts';
import { neuralNetwork } from '../../../models/detectors/neural-network/index.ts';
import { ACTIVATIONS } from '../../../models/neural/layers.ts';
import { train } from '../../../models/pipeline/train.ts';
import { EVERY, healthy, replay, tableOf, trained } from '../signals.ts';

/** A pump's speed (a), valve (b), and the power (c) and flow (d) that follow from them along curves. */
function pump(rows, seed) {
  const random = seededRandom(seed);
  const [speed, valve] = [0, 1].map(() => Float64Array.from({ length: rows }, () => 1 + random.uniform()));
  const power = speed.map((value, row) => value ** 3 + valve[row] + 0.02 * random.normal());
  const flow = speed.map((value, row) => value * valve[row] + 0.01 * random.normal());
  return [speed, valve, power, flow];
}

const shifted = (values, input, by) =>
  values.with(
    input,
    values[input].map((value, row) => (row >= 100 ? value + by : value)),
  );

test.each(ACTIVATIONS)(
  'a %s virtual sensor holds its alarm on a lasting offset, and blames its target',
  (activation) => {
    const model = trained('neural-network', pump(1000, 1), { target: 'c', activation });
    const { alarms, messages } = replay(model, shifted(pump(300, 2), 2, activation === 'linear' ? 4 : 0.7));
    expect(alarms.indexOf(true)).toBe(100);
    expect(alarms.slice(100)).not.toContain(false);
    expect(messages).toEqual([expect.stringMatching(/^c reads [\d.]+ m, where the other points suggest [\d.]+ m$/)]);
  },
);

test('a virtual sensor that loses its drivers raises no false alarm, and still catches a gross fault', () => {
  const model = trained('neural-network', pump(1000, 1).slice(0, 3), { target: 'c' });
  const values = pump(300, 2).slice(0, 3);
  values[0].fill(NaN, 20);
  values[1].fill(NaN, 50);
  expect(replay(model, shifted(values, 2, 40)).alarms.indexOf(true)).toBe(100);
});

test('a virtual sensor blames a driver that leaves the learnt range', () => {
  const model = trained('neural-network', pump(1000, 1), { target: 'c' });
  expect(replay(model, shifted(pump(101, 2), 0, 9)).messages[0]).toMatch(/^a reads .* outside the range/);
});

test('an autoencoder of 100 inputs blames the one that parts from the rest, and bears the loss of half', () => {
  const site = (rows, seed) => Array.from({ length: 100 }, (_, input) => healthy(rows, seed + input));
  const table = { ...tableOf(site(600, 0)), columns: Array.from({ length: 100 }, (_, input) => `p${input}`) };
  const { model } = train([{ table }], { kind: 'neural-network', settings: {} });
  const { alarms, messages } = replay(model, shifted(site(150, 1000), 37, 0.3));
  expect(alarms.indexOf(true)).toBe(100);
  expect(messages).toEqual([expect.stringMatching(/^p37 [^;]*$/)]);
  const halfMissing = site(150, 1000).map((column, input) => (input < 50 ? column.fill(NaN) : column));
  expect(replay(model, halfMissing).alarms).not.toContain(true);
});

test('one input and 72 rows make a model', () => {
  const model = trained('neural-network', [healthy(72)]);
  const { alarms, messages } = replay(model, shifted([healthy(150, 2)], 0, 20));
  expect(alarms.indexOf(true)).toBe(100);
  expect(messages[0]).toMatch(/is usual$/);
});

test('an input with no readings to learn from is never blamed', () => {
  const context = { inputs: ['a', 'b'], interval: EVERY, seed: 1 };
  const rows = [...healthy(200)].map((value, row) => ({ time: row, steps: 1, values: Float64Array.of(value, NaN) }));
  const parameters = neuralNetwork.fit(rows, neuralNetwork.settings.parse({}), context);
  const detector = neuralNetwork.detector(parameters, { interval: EVERY, threshold: 5 });
  expect(detector.score({ time: 0, steps: 1, values: Float64Array.of(2, 1000) })).toBeLessThan(5);
});

test.each([
  [{ target: 'cc' }, /not one of the inputs/],
  [{ bottleneck: 4 }, /less than the number of inputs/],
  [{ target: 'c', bottleneck: 1 }, /only one of them/],
])('the settings %o are refused with the reason', (settings, reason) => {
  expect(() => trained('neural-network', pump(200, 1), settings)).toThrow(reason);
});
