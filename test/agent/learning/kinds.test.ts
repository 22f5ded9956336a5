import { expect, test } from 'vitest';
import { encodeModel } from '../../../models/model-file.ts';
import { train } from '../../../models/pipeline/train.ts';
import { runs } from '../../models/detectors/precritical-cuts.contract.ts';
import { learningSite } from './site.ts';

const INPUTS = 'inputs: [pump.current, pump.temp], learn: 10h';

test.each(['kind: symbolic-hmm', 'kind: wavelet-autoencoder, rounds: 2, window: 8', 'with: [one-class-svm]'])(
  'a monitor with %s trains itself, and alarms',
  async (keys) => {
    const site = await learningSite(`${keys}, ${INPUTS}`);
    await site.feed(620);
    await site.feed(60);
    await site.feed(30, () => [30, 1]);
    expect(site.story()).toEqual(['model.trained', 'raised']);
  },
);

test('a model trained on the gateway votes as its monitor says', async () => {
  const site = await learningSite(`kind: one-class-svm, vote: 10m, tau: 0.8, ${INPUTS}`);
  await site.feed(620);
  await site.feed(60);
  await site.feed(7, () => [30, 1]);
  expect(site.story()).toEqual(['model.trained']);
  await site.feed(1, () => [30, 1]);
  expect(site.events.at(-1).message).toMatch(/8 of the last 10 verdicts/);
});

test.each([
  ['kind: precritical-cuts', /cannot be trained on the gateway.*--label/],
  ['with: [precritical-cuts]', /cannot be trained on the gateway.*--label/],
  ['tau: 0.5', /belong to voting/],
])('a learning monitor with %s is a mistake in the config', async (keys, message) => {
  await expect(learningSite(`${keys}, ${INPUTS}`)).rejects.toThrow(message);
});

test('a supervised model is not given up for a baseline that the gateway could never learn', async () => {
  const { model } = train(runs, { kind: 'precritical-cuts', settings: {} });
  const site = await learningSite('model: a.model, inputs: [pump.current, pump.temp]', {
    'a.model': encodeModel(model),
  });
  expect(() => site.monitors.relearn('health')).toThrow(/picket train --label/);
  expect(site.monitors.acceptAsNormal('health')).toMatch(/keeps its model/);
  expect(site.health().state).toBe('watching');
});

test('icing is trained on the gateway from an imported curve, and alarms on lost power', async () => {
  // The rig's points stand in: its temperature of 40 is the power, its current the wind and its contact the air at 0.
  const roles = 'wind: pump.current, power: pump.temp, temperature: pump.running, icingBelow: 0.5';
  const site = await learningSite(
    `kind: icing, inputs: [pump.current, pump.temp, pump.running], learn: 10h, ${roles}, curve: [[3, 0], [8, 38], [12, 120], [25, 120]]`,
  );
  await site.feed(620, () => [8, 0]);
  await site.feed(120, () => [8, 0]);
  expect(site.story()).toEqual(['model.trained']);
  await site.feed(120, (minute) => [10 + minute / 100, 0]);
  expect(site.story()).toEqual(['model.trained', 'raised']);
});
