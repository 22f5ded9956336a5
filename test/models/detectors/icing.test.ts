import { describe, expect, test } from 'vitest';
import { MINUTE } from '../../../foundation/duration.ts';
import { seededRandom } from '../../../foundation/random.ts';
import { correctedWind } from '../../../models/detectors/icing/periods.ts';
import { findRoles } from '../../../models/detectors/icing/roles.ts';
import { createPipeline } from '../../../models/pipeline/pipeline.ts';
import { train } from '../../../models/pipeline/train.ts';

const PERIOD = 10 * MINUTE;
const COLUMNS = ['t1.wind', 't1.power', 't1.temperature', 't1.status', 't1.curtailed', 't1.heating'];
const LABELS = COLUMNS.map((name) => ({ name, unit: name === 't1.power' ? 'kW' : undefined }));
const CURVE = Array.from({ length: 23 }, (_, at) => [at + 3, Math.min(2000, 200 * at)]);

function fit(temperature, settings = {}, every = PERIOD) {
  const random = seededRandom(1);
  const times = Float64Array.from({ length: (3000 * PERIOD) / every }, (_, row) => row * every);
  const wind = times.map((time) => 10 + 6 * Math.sin(time / PERIOD / 30));
  const power = wind.map((speed) => Math.min(2000, 200 * (speed - 3)) * (1 + 0.03 * random.normal()));
  const values = [wind, power, ...[temperature, 7, 0, 0].map((value) => times.map(() => value))];
  return train([{ table: { columns: COLUMNS, times, values } }], { kind: 'icing', settings }).model;
}

/** Each spell is [periods, changes]. The corrected wind is 8 m/s, which should give 1000 kW. */
function play(model, spells) {
  const pipeline = createPipeline(model);
  const messages = [];
  let time = 0;
  const standing = spells.map(([periods, changes]) => {
    const { share = 1, celsius = -5, status = 7, curtailed = 0, heating = 0, calm = 1 } = changes ?? {};
    for (const end = time + periods * PERIOD; time < end; time += model.interval) {
      const was = pipeline.inAlarm;
      const wind = (8 * calm) / correctedWind(1, celsius, 0);
      pipeline.push(time, [wind, 1000 * share, celsius, status, curtailed, heating], NaN);
      if (pipeline.inAlarm !== was) messages.push(pipeline.explain(LABELS).message);
    }
    return pipeline.inAlarm;
  });
  return { standing, messages };
}

const model = fit(15);
const ICED = { share: 0.5 };

test('cold air counts as more wind, and thin air as less', () => {
  expect(correctedWind(10, 15, 0)).toBeCloseTo(10);
  expect(correctedWind(10, -15, 0)).toBeCloseTo(10.373, 2);
  expect(correctedWind(10, 15, 1000)).toBeCloseTo(9.608, 2);
});

test.each([PERIOD, MINUTE])('polled every %i ms, 30 minutes of loss raise and 30 of recovery clear', (every) => {
  const spells = [[6], [2, ICED], [1, ICED], [2], [1]];
  expect(play(fit(15, {}, every), spells).standing).toEqual([false, false, true, true, false]);
});

test('the sentences name the classes and add up the energy lost', () => {
  const { messages } = play(fit(-5, { curve: CURVE }), [[6, ICED], [12, { share: 0 }], [3]]);
  expect(messages).toEqual([
    'iced production (class A): t1.power is 500 kW where 8.0 m/s at -5.0 °C should give 1000 kW; 250 kWh lost so far',
    't1.power shows no more sign of ice, after iced production (class A) and ice stop (class B); 2500 kWh lost (2000 kWh while stopped)',
  ]);
});

test('too much power in frost is an iced anemometer', () => {
  expect(play(model, [[3, { share: 1.5 }]]).messages).toEqual([expect.stringMatching(/^iced anemometer \(class C\)/)]);
});

test("the controller's own ice stop alarms at once", () => {
  const { messages } = play(fit(15, { iceStatus: 9 }), [[1, { share: 0, status: 9 }]]);
  expect(messages).toEqual([expect.stringMatching(/^ice stop \(class B\)/)]);
});

test.each([
  ['warm weather', { ...ICED, celsius: 5 }],
  ['curtailment', { ...ICED, curtailed: 1 }],
  ['a steady limit with no word of curtailment', { ...ICED, curtailed: NaN }],
  ['a fault stop', { share: 0, status: 3 }],
  ['a stop with no loss before it', { share: 0 }],
  ['blade heating', { ...ICED, heating: 1 }],
])('%s is not icing', (_name, changes) => {
  expect(play(model, [[6], [50, changes], [6]]).messages).toEqual([]);
});

test.each([
  ['a fault stop', { share: 0, status: 3 }],
  ['a calm', { share: 0, calm: 0.2 }],
  ['missing power', { share: NaN }],
  ['a gale at full load', { share: 2, calm: 1.9 }],
])('an alarm stands through %s', (_name, changes) => {
  expect(play(model, [[3, ICED], [50, changes], [4]]).standing).toEqual([true, true, false]);
});

test('with no warm data it says that there is no reference', () => {
  expect(() => fit(-5)).toThrow(/no reference power curve.*"curve"/);
});

test('a curve in another unit than the readings is refused', () => {
  expect(() => fit(-5, { curve: CURVE.map(([wind, power]) => [wind, power / 1000]) })).toThrow(/unit of the readings/);
});

describe('inputs', () => {
  const names = ['Wind direction [deg]', 'WindSpeed', 'ActivePower', 'TheoreticalPower', 'gearbox_temp', 'Ambient [C]'];

  test('are found by their names', () => {
    expect(findRoles(names, {})).toMatchObject({ wind: 1, power: 2, temperature: 5, status: -1 });
  });

  test('must be named where two fit', () => {
    expect(() => findRoles([...names, 'wind2 speed', 'ws'], {})).toThrow(/"WindSpeed" or "ws".*setting "wind"/);
    expect(findRoles([...names, 'ws'], { wind: 'ws' }).wind).toBe(6);
  });

  test('must include a temperature', () => {
    expect(() => findRoles(names.slice(0, 5), {})).toThrow(/needs air temperature/);
  });
});
