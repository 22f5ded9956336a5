import { expect, test } from 'vitest';
import { openAlarmDesk } from '../../../agent/alarms/desk.ts';
import { loadConfig } from '../../../agent/config/config.ts';
import { startDeriver } from '../../../agent/derived/derived.ts';
import { startMonitors } from '../../../agent/monitors/monitors.ts';
import { PumpStation } from '../../../drivers/simulator/pump-station/plant.ts';
import { HOUR } from '../../../foundation/duration.ts';
import { configFile, frameOf, manualClock } from '../../rigs/agent-parts.ts';

const CONFIG = `gateway: { id: g }
buses: { lan: { type: modbus-tcp, host: 127.0.0.1 } }
devices:
  plc:
    bus: lan
    every: 5s
    points: { distance: { table: holding, address: 0 }, p1: { table: coil, address: 0 }, p2: { table: coil, address: 1 } }
derived:
  hourly: well.inflow * 3.6
  level: 6 - plc.distance
monitors:
  well: { kind: wet-well, inputs: [derived.level, plc.p1, plc.p2], area: 12, overflow: 4 }
`;

function gateway(saved = new Map(), start = 1.8e12, skew = 0) {
  const { catalog, wells, derived } = loadConfig(configFile(CONFIG));
  const clock = { ...manualClock(start), wall: (steady) => steady + skew };
  const states = {
    load: (name) => structuredClone(saved.get(name)),
    save: (name, state) => saved.set(name, state) && 0,
  };
  const standing = new Map();
  const events = [];
  const append = (event) => {
    events.push(event);
    if (event.alarm) standing.set(event.monitor, { ...event, since: event.time });
    if (event.type === 'alarm.cleared') standing.delete(event.monitor);
  };
  const { alarms } = openAlarmDesk({ standing, append, clock, states });
  const latest = {};
  const take = (frame) => {
    for (const [at, { name }] of frame.points.entries()) latest[`${frame.device}.${name}`] = frame.values[at];
    monitors.see(frame);
  };
  const deriver = startDeriver(derived, { onFrame: take });
  const onFrame = (frame) => {
    take(frame);
    deriver.see(frame);
  };
  const monitors = startMonitors([], {
    catalog,
    alarms,
    clock,
    states,
    devices: [],
    wells: { configs: wells, onFrame, append },
  });
  const plant = new PumpStation(1, start);
  let time = start;
  function run(hours) {
    for (const end = time + hours * HOUR; time < end; time += 5000) {
      plant.advanceTo(time);
      clock.moveTo(time);
      onFrame(
        frameOf('plc', ['distance', 'p1', 'p2'], time, [
          6 - plant.radarLevel,
          ...plant.pumps.map(({ running }) => +running),
        ]),
      );
    }
  }
  const lose = () => onFrame(frameOf('plc', ['distance', 'p1', 'p2'], time, ['timeout', 'timeout', 'timeout']));
  return { plant, run, lose, latest, events, monitors, alarms, standing, saved };
}

test('a well reads derived points, and derived points read it', () => {
  const { run, latest, plant } = gateway();
  run(4);
  expect(latest['derived.hourly'] / (3600 * plant.inflow)).toBeCloseTo(1, 0.5);
  expect(latest['well.p1-capacity']).toBeNaN();
});

test.each([0, 1])('with storm at %i, it and spilling go missing at the first poll without a level', (storm) => {
  const { run, lose, latest, plant } = gateway();
  run(4);
  if (storm) plant.faults.add('storm');
  run(1);
  const flags = () => [latest['well.spilling'], latest['well.storm']];
  expect(flags()).toEqual([0, storm]);
  lose();
  expect(flags()).toEqual([Number.NaN, Number.NaN]);
  run(0.01);
  expect(flags()).toEqual([0, storm]);
});

test('a baseline outlasts a restart, until relearn', () => {
  const first = gateway();
  first.run(12);
  first.monitors.stop();
  const { plant, run, standing, monitors } = gateway(first.saved);
  plant.pumps[0].capacityLoss = 0.15;
  run(6);
  expect([...standing.keys()]).toEqual(['well:capacity:p1']);
  monitors.relearn('well');
  run(14);
  expect([...standing.keys()]).toEqual([]);
});

test.each([
  ['a boot in 1970', [1.8e12, 0], HOUR],
  ['a run that began in 1970 and was then given the time', [0, 1.8e12], 1.8e12 + 2 * HOUR],
  ['a run that never had the time', [0, 0], 1.8e12],
])('a spill keeps its length across %s', (_name, before, restart) => {
  const first = gateway(new Map(), ...before);
  first.plant.faults.add('flood');
  first.run(2);
  first.monitors.stop();
  const { plant, run, events } = gateway(first.saved, restart);
  Object.assign(plant, { level: 4, radarLevel: 4 });
  plant.faults.add('flood');
  run(1);
  plant.faults.delete('flood');
  run(2);
  const ended = events.filter(({ type }) => type === 'spill.ended');
  expect(ended).toHaveLength(1);
  expect(ended[0].message).toMatch(/^The spill lasted 2\.\d h, and the level reached [\d.]+ m$/);
});

test('an alarm held for weather is raised if it outlasts the storm', () => {
  const { alarms, events } = gateway();
  alarms.raise('shape', 1.8e12, { priority: 'medium', message: 'odd', isWeather: true });
  alarms.review();
  expect(events).toMatchObject([{ type: 'alarm.held', held: 'weather' }]);
  alarms.outlastWeather('shape');
  expect(events[1]).toMatchObject({ type: 'alarm.raised', monitor: 'shape' });
});
