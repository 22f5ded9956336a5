import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { seededRandom } from '../../../../foundation/random.ts';
import { waveletAutoencoder } from '../../../../models/detectors/wavelet-autoencoder/index.ts';
import { encodeModel } from '../../../../models/model-file.ts';
import { train } from '../../../../models/pipeline/train.ts';
import { healthy, replay, tableOf, trained } from '../../signals.ts';

const KIND = 'wavelet-autoencoder';
const three = (rows, seed) => [0, 1, 2].map((input) => healthy(rows, seed + input));
const changed = (values, input, change, from = 300, to = 400) =>
  values.with(
    input,
    values[input].map((value, row) => (row >= from && row < to ? change(value, row) : value)),
  );

describe('trained on healthy rows', () => {
  const model = trained(KIND, three(3000, 1));

  test('a shudder well inside the usual range is found and blamed', () => {
    const { alarms, messages } = replay(
      model,
      changed(three(600, 11), 1, (value, row) => value + 0.15 * (-1) ** row),
    );
    expect(alarms.indexOf(true)).toBeGreaterThanOrEqual(300);
    expect(alarms.slice(332, 400)).not.toContain(false);
    expect(messages).toEqual([expect.stringMatching(/^b reads [^;]*$/)]);
  });

  test('an input that parts from the others is found, though its own shape is a healthy one', () => {
    const { alarms, messages } = replay(
      model,
      changed(three(600, 11), 2, (value) => 4 - value),
    );
    expect(alarms.slice(0, 300)).not.toContain(true);
    expect(messages[0]).toMatch(/^c reads/);
  });

  test('the loss of an input raises no alarm, and hides no fault in another', () => {
    const values = changed(three(600, 11), 0, () => NaN, 100, 600);
    expect(replay(model, values).alarms).not.toContain(true);
    const shifted = changed(values, 1, (value) => value + 1.5);
    expect(replay(model, shifted).alarms[332]).toBe(true);
  });

  test('a model whose weights do not match its shape is refused', () => {
    const schema = waveletAutoencoder.parameters(3);
    const parameters = schema.parse(model.parameters);
    expect(schema.safeParse({ ...parameters, hidden: 8 }).success).toBe(false);
  });
});

describe('trained with labels', () => {
  const isFaulty = (row) => row % 500 >= 300 && row % 500 < 400;
  const fit = (change, settings = {}) => {
    const values = changed(three(4000, 1), 1, (value, row) => (isFaulty(row) ? change(value) : value), 0, 4000);
    const abnormal = Uint8Array.from(values[0], (_, row) => Number(isFaulty(row)));
    return train([{ table: tableOf(values), abnormal }], {
      kind: KIND,
      settings: { levels: 1, window: 16, filters: 8, rounds: 20, ...settings },
    }).model;
  };

  test('it finds a fault too slight for the reconstruction error, and blames its input', () => {
    const slight = (value) => value + 0.05;
    const values = changed(three(600, 11), 1, slight);
    expect(replay(fit(slight, { supervised: false }), values).alarms).not.toContain(true);
    const { alarms, messages } = replay(fit(slight), values);
    expect(alarms.slice(0, 300)).not.toContain(true);
    expect(alarms.slice(332, 400)).not.toContain(false);
    expect(messages[0]).toMatch(/^b reads .* like the labelled fault/);
  });

  test('a missing input is not taken for a fault that lay outside its range', () => {
    const values = changed(three(600, 11), 1, () => NaN);
    expect(
      replay(
        fit((value) => value + 5),
        values,
      ).alarms,
    ).not.toContain(true);
  });
});

test('noise cannot be rebuilt, because the decoder is never shown the answer', () => {
  const random = seededRandom(1);
  const model = trained(KIND, [new Float64Array(2000).map(() => random.normal())], { levels: 0, hidden: 4 });
  expect(waveletAutoencoder.parameters(1).parse(model.parameters).spreads[0]).toBeGreaterThan(0.9);
});

test('small settings make a file of under 25 KB compressed, and progress only rises', () => {
  const shares = [];
  const settings = { levels: 2, hidden: 12, filters: 8 };
  const table = tableOf([...three(600, 1), ...three(600, 4)]);
  const { model } = train([{ table }], { kind: KIND, settings, onProgress: (share) => shares.push(share) });
  expect(gzipSync(encodeModel(model)).length).toBeLessThan(25_000);
  expect(shares.length).toBeGreaterThan(10);
  expect(shares).toEqual(shares.toSorted((a, b) => a - b));
});

test('more levels than the window holds are refused, with the window that they need', () => {
  expect(() => trained(KIND, three(600, 1), { window: 8, levels: 3 })).toThrow(/at least 16 rows/);
});
