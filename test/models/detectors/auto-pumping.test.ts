import { deserialize, serialize } from 'node:v8';
import { expect, test } from 'vitest';
import { randomStation } from '../../../drivers/simulator/pump-station/design.ts';
import { radarHistory } from '../../../drivers/simulator/pump-station/history.ts';
import { PumpStation } from '../../../drivers/simulator/pump-station/plant.ts';
import { DAY, HOUR, MINUTE } from '../../../foundation/duration.ts';
import { auto } from '../../../models/detectors/auto/auto.ts';
import { decodeModel, encodeModel } from '../../../models/model-file.ts';
import { createPipeline } from '../../../models/pipeline/pipeline.ts';
import { healthy, replay, trained } from '../signals.ts';

function well(design) {
  const station = new PumpStation(7, 0, design);
  let time = 0;
  const levels = (span) => {
    time += span;
    return [radarHistory(station, time - span, span, MINUTE)];
  };
  return { station, levels };
}

const modelOf = (values) => decodeModel(encodeModel(trained('auto', values, {}, MINUTE)), 'well.model');

function outage({ station, levels }, fault) {
  const before = levels(2 * HOUR);
  station.faults.add(fault);
  const during = levels(12 * HOUR);
  station.faults.clear();
  return [Float64Array.from([...before[0], ...during[0], ...levels(6 * HOUR)[0]])];
}

test.each([
  ['pump1-blocked', /did not turn down .*process fault/],
  ['pump1-airlocked', /did not turn down .*process fault/],
  ['radar-runaway', /check the .*sensor/],
])('%s is one alarm, which stands until it is mended', (fault, message) => {
  const site = well();
  const { alarms, messages } = replay(modelOf(site.levels(3 * DAY)), outage(site, fault));
  expect(messages).toEqual([expect.stringMatching(message)]);
  expect(alarms.slice(0, 2 * 60)).not.toContain(true);
  expect(alarms.slice(5 * 60, 14 * 60)).not.toContain(false);
  expect(alarms.at(-1)).toBe(false);
});

test('a dead pump is caught though the other starts only a little higher', () => {
  const site = well(randomStation(61));
  const { messages } = replay(modelOf(site.levels(3 * DAY)), outage(site, 'pump1-airlocked'));
  expect(messages).toEqual([expect.stringContaining('did not turn down')]);
});

/** The level runs on past its next stop, down to the floor, and stays there for `rows`. */
function drain(levels, from, rows) {
  const stop = levels.findIndex((level, row) => row > from && level < 1.1);
  const dip = (row) => 0.1 * Math.max(0, Math.min(7, row - stop, stop + rows - row));
  for (let row = stop; row < stop + rows; row++) levels[row] = 1 - dip(row) + 0.02 * (levels[row] % 0.5);
  return levels;
}

test('a level that drains away is one alarm, though it makes no turn', () => {
  const { levels } = well();
  const model = modelOf(levels(3 * DAY));
  const { alarms, messages } = replay(model, [drain(levels(6 * HOUR)[0], 60, 120)]);
  expect(messages).toEqual([expect.stringMatching(/has fallen to 0\.\d+ m, past 1\.\d+ .*process fault \(runaway\)/)]);
  expect(alarms.at(-1)).toBe(false);
});

test('a well that is pumped to the floor every day may go on doing so', () => {
  const { levels } = well();
  const day = () => [...drain(levels(DAY)[0], 600, 30)];
  const model = modelOf([Float64Array.from([...day(), ...day(), ...day(), ...day()])]);
  expect(model.parameters.pumpings[0]).not.toBeNull();
  expect(replay(model, [Float64Array.from(day())]).messages).toEqual([]);
});

test('a storm that the dry history never showed raises no alarm', () => {
  const { station, levels } = well();
  const model = modelOf(levels(3 * DAY));
  station.addStorm({ start: 3 * DAY + HOUR, duration: 4 * HOUR, peak: 1 });
  expect(replay(model, levels(DAY)).messages).toEqual([]);
});

test('one failure in the history leaves the check in place', () => {
  const site = well();
  const history = [...site.levels(7 * DAY)[0], ...outage(site, 'pump1-blocked')[0]];
  const model = modelOf([Float64Array.from(history)]);
  expect(auto.summary(model.parameters, model.inputs).join('\n')).toMatch(/Pumping of a, .* at 1\.\d+ and 1\.9\d/);
});

test('a smooth cycle and a variable-speed well are not taken for pumping', () => {
  expect(modelOf([healthy(4000)]).parameters).not.toHaveProperty('pumpings');
  expect(modelOf(well(randomStation(3, { drive: 'variable' })).levels(3 * DAY)).parameters).not.toHaveProperty(
    'pumpings',
  );
});

test('after a restart the alarm stands until the pump is mended, with or without its saved state', () => {
  const site = well();
  const model = modelOf(site.levels(3 * DAY));
  const values = outage(site, 'pump1-blocked');
  const first = createPipeline(model);
  replay(model, values, { pipeline: first, to: 6 * 60 });
  for (const saved of [deserialize(serialize(first.save())), undefined]) {
    const pipeline = createPipeline(model, { inAlarm: true, saved });
    const { alarms } = replay(model, values, { pipeline, from: 6 * 60 });
    expect(alarms.slice(0, 8 * 60)).not.toContain(false);
    expect(alarms.at(-1)).toBe(false);
  }
});

test('a flood in the history does not hide the cycle', () => {
  const site = well();
  site.station.addStorm({ start: DAY, duration: 10 * HOUR, peak: 1.4 });
  const { messages } = replay(modelOf(site.levels(4 * DAY)), outage(site, 'pump1-blocked'));
  expect(messages).toEqual([expect.stringContaining('did not turn down')]);
});

test('a variable-speed well, which rests near its stop level by day and cycles by night, stays quiet for weeks', () => {
  const { levels } = well(randomStation(13, { drive: 'variable' }));
  const model = modelOf(levels(14 * DAY));
  expect(model.parameters.regulations[0]).not.toBeNull();
  expect(replay(model, levels(21 * DAY)).messages).toEqual([]);
});
