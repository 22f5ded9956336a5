import { expect, test } from 'vitest';
import { choiceLines } from '../../../agent/workbench/model-description.ts';
import { decodeModel, encodeModel } from '../../../models/model-file.ts';
import { train } from '../../../models/pipeline/train.ts';
import { healthy, replay, trained } from '../signals.ts';
import * as turbine from './icing.contract.ts';
import * as trips from './precritical-cuts.contract.ts';

const autoOn = (runs, settings = {}) => train(runs, { kind: 'auto', settings });

test('auto chooses icing for wind, power and temperature, says so, and names the ice', () => {
  const model = decodeModel(encodeModel(autoOn(turbine.runs).model), 'a.model');
  expect(choiceLines(model).join('\n')).toMatch(/The icing detector on .*wind_speed.*because they are named/);
  // Just below freezing, after a history that holds frost too, nothing but the ice is strange.
  const [{ table }] = turbine.runs;
  const frost = { table: { ...table, times: table.times.slice(0, 600), values: turbine.well } };
  const seasoned = autoOn([frost, ...turbine.runs, frost]).model;
  const { alarms, messages } = replay(seasoned, turbine.faulty);
  expect(alarms.slice(310, 340)).not.toContain(false);
  expect(messages.join()).toMatch(/\bic(e|ed|ing)\b/i);
});

test('with no warm weather, auto goes without icing and says why', () => {
  const [{ table }] = turbine.runs;
  const values = table.values.with(
    2,
    table.values[2].map((temperature) => temperature - 15),
  );
  const { model, notes } = autoOn([{ table: { ...table, values } }]);
  expect(model.parameters).not.toHaveProperty('guests');
  expect(notes.join()).toMatch(/Icing is not watched for. There is no reference/);
});

test('an empty list keeps icing out', () => {
  expect(autoOn(turbine.runs, { with: [] }).model.parameters).not.toHaveProperty('guests');
});

test('a guest finds a shape that the checks of auto miss', () => {
  const history = [healthy(2000, 1)];
  const wave = healthy(600, 3);
  const hurried = [
    wave.map((value, row) =>
      row >= 288 && row < 384
        ? 2 + 0.17 * Math.sin((Math.PI * row) / 3) + value - 2 - 0.5 * Math.sin((Math.PI * row) / 48)
        : value,
    ),
  ];
  expect(replay(trained('auto', history), hurried).alarms).not.toContain(true);
  const model = trained('auto', history, { with: ['discord'] });
  expect(replay(model, hurried).alarms).toContain(true);
  expect(replay(model, [wave]).alarms).not.toContain(true);
});

test('a supervised guest is given the labels, and is refused without them', () => {
  const settings = { with: ['precritical-cuts'] };
  expect(replay(autoOn(trips.runs, settings).model, trips.faulty).alarms.slice(310, 340)).not.toContain(false);
  expect(() => trained('auto', trips.well, settings)).toThrow(/--label/);
});
