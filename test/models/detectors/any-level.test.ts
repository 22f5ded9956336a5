import { deserialize, serialize } from 'node:v8';
import { expect, test } from 'vitest';
import { shippedModel } from '../../../agent/shipped-models.ts';
import { DEMO_STATION, randomStation } from '../../../drivers/simulator/pump-station/design.ts';
import { addWeather } from '../../../drivers/simulator/pump-station/history.ts';
import { PumpStation } from '../../../drivers/simulator/pump-station/plant.ts';
import { DAY, HOUR, MINUTE } from '../../../foundation/duration.ts';
import { decodeModel } from '../../../models/model-file.ts';
import { createPipeline } from '../../../models/pipeline/pipeline.ts';

const model = decodeModel(shippedModel('picket:level'), 'picket:level');

function watch({ design = DEMO_STATION, every = MINUTE, convert = (metres) => metres } = {}) {
  const station = new PumpStation(7, 0, design);
  let pipeline = createPipeline(model);
  let time = 0;
  return {
    station,
    restart: () => (pipeline = createPipeline(model, { saved: deserialize(serialize(pipeline.save())) })),
    run(span) {
      const seen = { scores: [], alarms: [], first: undefined };
      for (const end = time + span; time < end; time += every) {
        station.advanceTo(time);
        pipeline.push(time, [convert(station.radarLevel)], NaN);
        seen.scores.push(pipeline.score);
        seen.alarms.push(pipeline.inAlarm);
        if (pipeline.inAlarm) seen.first ??= pipeline.explain([{ name: 'level' }]);
      }
      return seen;
    },
  };
}

test('only a shipped name gives a model', () => {
  expect(shippedModel('level.model')).toBeUndefined();
});

test('it judges nothing at first, and judges within hours', () => {
  const { scores } = watch().run(6 * HOUR);
  expect(scores.slice(0, 60).every(Number.isNaN)).toBe(true);
  expect(scores.at(-1)).toBeLessThan(1);
});

test.each([201, 202, 203, 204])('a week of storms on unseen station %i raises no alarm', (seed) => {
  const { station, run } = watch({ design: randomStation(seed) });
  addWeather(station, seed, DAY, 7 * DAY);
  expect(run(7 * DAY).first).toBeUndefined();
});

test.each([
  ['radar-dropout', 'dropout', 'sensor'],
  ['radar-frozen', 'frozen', 'sensor'],
  ['radar-runaway', 'runaway', 'sensor'],
  ['pump1-blocked', 'unusual shape', 'process'],
])('%s is named, still stands days later, and clears when it is mended', (fault, name, origin) => {
  const { station, run } = watch();
  run(12 * HOUR);
  station.faults.add(fault);
  const { first, alarms } = run(3 * DAY);
  expect(first.fault).toMatchObject({ name, origin });
  expect(alarms.slice(-6 * 60)).not.toContain(false);
  station.faults.delete(fault);
  expect(run(6 * HOUR).alarms.at(-1)).toBe(false);
});

test.each([
  ['millimetres', { convert: (metres) => 1000 * metres }],
  ['feet above sea level', { convert: (metres) => 412 + metres / 0.3048 }],
  ['polls every 5 s', { every: 5000 }],
  ['polls every 90 s', { every: 90_000 }],
])('a blocked pump is caught with %s', (_, options) => {
  const { station, run } = watch(options);
  expect(run(12 * HOUR).first).toBeUndefined();
  station.faults.add('pump1-blocked');
  expect(run(2 * HOUR).first.message).toContain('did not turn down');
});

test('a meter that is dead at first does not set the scale', () => {
  const { station, run } = watch();
  station.faults.add('radar-dropout');
  expect(run(2 * DAY).scores.every(Number.isNaN)).toBe(true);
  station.faults.clear();
  expect(run(12 * HOUR).first).toBeUndefined();
  station.faults.add('pump1-blocked');
  expect(run(2 * HOUR).first).toBeDefined();
});

test.each([1, 8])('restarted after %i hours, it carries on with the same scores', (hours) => {
  const [steady, restarted] = [watch(), watch()];
  for (const each of [steady, restarted]) each.run(hours * HOUR);
  restarted.restart();
  expect(restarted.run(8 * HOUR).scores).toEqual(steady.run(8 * HOUR).scores);
});

test('pumps that die just after a start are caught before the well spills', () => {
  const { station, run } = watch();
  run(12 * HOUR);
  while (!(station.pumps.some(({ running }) => running) && station.level < 1.7 && station.level > 1.55)) run(MINUTE);
  for (const pump of station.pumps) pump.capacityLoss = 1;
  expect(run(20 * MINUTE).first.message).toContain('did not turn down');
  expect(station.spills).toEqual([]);
});

test('an inflow that stops just short of the start level is no failed pump', () => {
  let heldAt: number | undefined;
  let reading = 0;
  const { station, run } = watch({ convert: (metres) => (heldAt ? heldAt + 0.004 * Math.sin(++reading) : metres) });
  run(12 * HOUR);
  while (station.pumps.some(({ running }) => running) || station.level < 1.91) run(MINUTE);
  heldAt = station.level;
  expect(run(3 * HOUR).first).toBeUndefined();
});
