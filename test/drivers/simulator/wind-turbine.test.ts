import { expect, test } from 'vitest';
import { readAsset } from '../../../agent/assets.ts';
import { windHistory } from '../../../drivers/simulator/wind-turbine/history.ts';
import { WindTurbine } from '../../../drivers/simulator/wind-turbine/plant.ts';
import { DAY, HOUR } from '../../../foundation/duration.ts';
import { decodeModel } from '../../../models/model-file.ts';
import { createPipeline } from '../../../models/pipeline/pipeline.ts';

const START = Date.UTC(2027, 0, 1);
const FROZEN = { icingsPerMonth: 0, meanTemperature: -8 };
const INPUTS = {
  'wind-icing.model': ['wind', 'power', 'temperature', 'faulted', 'curtailed'],
  'wind-blades.model': ['wind', 'power', 'rotorSpeed', 'frequency', 'vibration'],
};

test('its history does not depend on how often it is polled', () => {
  const [often, once] = [new WindTurbine(7, START), new WindTurbine(7, START)];
  for (let time = START; time <= START + DAY; time += HOUR / 60) often.advanceTo(time);
  once.advanceTo(START + DAY);
  expect({ ...often }).toEqual({ ...once });
});

test('ice builds only in frost, costs power and is gone by summer', () => {
  const { iceMass, temperature, lostPower } = windHistory(new WindTurbine(7, START), START, 200 * DAY);
  const building = temperature.filter((_, row) => iceMass[row] > iceMass[row - 1]);
  expect(building.length).toBeGreaterThan(100);
  expect(Math.max(...building)).toBeLessThan(0);
  expect(Math.max(...lostPower)).toBeGreaterThan(300);
  expect(lostPower.every((lost, row) => lost === 0 || iceMass[row] > 0)).toBe(true);
  expect(iceMass.at(-1)).toBe(0);
});

test.each(Object.entries(INPUTS))(
  '%s is quiet through a dry frost with curtailments, then finds ice',
  (name, inputs) => {
    const model = decodeModel(readAsset(`models/pretrained/${name}`), name);
    const pipeline = createPipeline(model);
    const turbine = new WindTurbine(101, START, { ...FROZEN, curtailmentsPerMonth: 10 });
    let time = START;
    while (!pipeline.inAlarm && time < START + 22 * DAY) {
      time += model.interval;
      if (time === START + 20 * DAY) turbine.faults.add('icing');
      turbine.advanceTo(time);
      const values = inputs.map((input) => Number(turbine[input]));
      pipeline.push(time, values, model.gate ? Number(turbine.running) : NaN);
    }
    expect(pipeline.inAlarm).toBe(true);
    expect(turbine.iceMass).toBeGreaterThan(0);
  },
);
