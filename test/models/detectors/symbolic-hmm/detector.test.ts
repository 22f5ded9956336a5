import { expect, test } from 'vitest';
import { seededRandom } from '../../../../foundation/random.ts';
import { symbolicHmm } from '../../../../models/detectors/symbolic-hmm/index.ts';
import { replay, trained } from '../../signals.ts';

/** Steam flow, pressure and power of a machine that steps through four loads. */
function turbine(rows, seed, levelAt = (row) => [0, 1, 2, 3, 2, 1][Math.floor(row / 40) % 6]) {
  const random = seededRandom(seed);
  const loads = Float64Array.from({ length: rows }, (_, row) => 60 + 12 * levelAt(row) + random.normal());
  return [3, 0.5, 1].map((gain) => loads.map((load) => gain * (load + 0.2 * random.normal())));
}

function withPower(values, factorAt) {
  return [values[0], values[1], values[2].map((power, row) => power * factorAt(row))];
}

const model = trained(symbolicHmm, turbine(3000, 1));
const loss = (row) => (row >= 300 && row < 900 ? 0.97 : 1);

test('a 3% loss, which changes no load, is one lasting alarm with the reading and what was expected', () => {
  const { alarms, messages } = replay(model, withPower(turbine(1200, 2), loss));
  expect(alarms.slice(0, 300)).not.toContain(true);
  expect(alarms.slice(310, 900)).not.toContain(false);
  expect(alarms.slice(950)).not.toContain(true);
  expect(messages[0]).toMatch(/^c is [\d.]+ m, against [\d.]+ m expected at this load/);
});

test('a loss is found while another input is missing', () => {
  const values = withPower(turbine(400, 2), loss);
  values[0].fill(NaN);
  const { alarms } = replay(model, values);
  expect(alarms.slice(0, 300)).not.toContain(true);
  expect(alarms[312]).toBe(true);
});

test('a small drift is followed, but a slow loss is not learnt as normal', () => {
  const { alarms } = replay(
    model,
    withPower(turbine(6000, 3), (row) => 1 - row / 100_000),
  );
  expect(alarms.slice(0, 800)).not.toContain(true);
  expect(alarms.slice(4000)).not.toContain(false);
});

test('ordinary loads in an order never seen raise an alarm', () => {
  const { alarms, messages } = replay(
    model,
    turbine(60, 4, (row) => 3 * (row % 2)),
  );
  expect(alarms.at(-1)).toBe(true);
  expect(messages[0]).toContain('unusual sequence of loads');
});

test('a change of load across a gap is no surprise', () => {
  const values = turbine(60, 4, (row) => 3 * (row % 2));
  const detector = symbolicHmm.detector(model.parameters as never, { interval: 1, threshold: Infinity });
  const scores = Array.from(values[0], (_, time) =>
    detector.score({ time, steps: Infinity, values: Float64Array.from(values, (column) => column[time]) }),
  );
  expect(Math.max(...scores.slice(10))).toBeLessThan(model.threshold);
});

test('inputs that are all constant train, and stay quiet', () => {
  const flat = () => [new Float64Array(400).fill(5), new Float64Array(400)];
  const { alarms, scores } = replay(trained(symbolicHmm, flat()), flat());
  expect(alarms).not.toContain(true);
  expect(scores.at(-1)).toBeLessThan(0.1);
});

test('a model whose emissions do not match its symbols is refused', () => {
  const parameters = { ...(model.parameters as object), emissions: [[0.5, 0.5]] };
  expect(symbolicHmm.parameters(3).safeParse(parameters).success).toBe(false);
});
