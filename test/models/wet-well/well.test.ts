import { expect, test } from 'vitest';
import { DEMO_STATION } from '../../../drivers/simulator/pump-station/design.ts';
import { HOUR, MINUTE } from '../../../foundation/duration.ts';
import { volumeAt } from '../../../models/wet-well/station.ts';
import { site } from './site.ts';

function settled(design = DEMO_STATION) {
  const station = site(design);
  expect(station.run(26)).toEqual([]);
  return station;
}

test('volume follows a table of areas', () => {
  const station = {
    areas: [
      [0, 2],
      [1, 4],
    ],
  };
  expect([0.5, 1, 2].map((level) => volumeAt(station, level))).toEqual([1.25, 3, 7]);
});

test('flows are told within 3%', () => {
  const { well, state } = settled();
  expect(Math.abs(well.read(state.time)[4] / 45 - 1)).toBeLessThan(0.03);
});

test.each([
  ['pump1-worn', ['capacity:p1']],
  ['pump1-blocked', ['capacity:p1']],
  ['pump1-airlocked', ['draw-down:p1']],
  ['backflow', ['backflow:p1', 'backflow:p2']],
  ['short-cycling', ['short-cycling:p1', 'short-cycling:p2']],
  ['float-stuck-high', ['float']],
  ['radar-frozen', ['level']],
  ['radar-dropout', ['level']],
  ['radar-spike', []],
])('%s raises %j, is not weather, and clears', (fault, alarms) => {
  const { plant, run, standing, well } = settled();
  plant.faults.add(fault);
  expect(run(16).sort()).toEqual(alarms);
  expect(well.memory.wetAt).toBeUndefined();
  plant.faults.clear();
  expect(run(12)).toEqual([]);
  expect([...standing]).toEqual([]);
});

test('slow wear shows, because the baseline stays fixed', () => {
  const { plant, run, standing } = settled();
  for (let percent = 1; percent <= 13; percent++) {
    for (const pump of plant.pumps) pump.capacityLoss = percent / 100;
    run(6);
  }
  expect([...standing].sort()).toEqual(['capacity:p1', 'capacity:p2']);
});

test('no baseline is learnt in maintenance', () => {
  const { run, state, well } = site();
  state.isInMaintenance = true;
  run(12);
  expect(well.pumps[0].memory.baseline).toEqual([]);
});

test.each(['fixed', 'variable'])('a flood at %s speed is foreseen, and its spill is timed', (drive) => {
  const { plant, run, state, events } = settled({ ...DEMO_STATION, drive });
  plant.addStorm({ start: state.time, duration: 10 * HOUR, peak: 1.3 });
  expect(run(14)).toEqual(['overflow', 'spill.started', 'spill', 'spill.ended']);
  const [{ start, end }] = plant.spills;
  expect(start - events[0].time).toBeGreaterThan(15 * MINUTE);
  expect(Math.abs(events[1].time - start)).toBeLessThan(MINUTE);
  expect(Math.abs(events[3].time - end)).toBeLessThan(5 * MINUTE);
});

test.each(['radar-frozen', 'radar-dropout', 'radar-no-echo'])('%s ends no spill and clears no alarm', (fault) => {
  const { plant, run, standing } = settled();
  plant.faults.add('flood');
  expect(run(2)).toEqual(['overflow', 'spill.started', 'spill']);
  plant.faults.clear();
  plant.faults.add(fault);
  expect(run(3)).not.toContain('spill.ended');
  expect([...standing]).toEqual(expect.arrayContaining(['overflow', 'spill']));
  plant.faults.clear();
  expect(run(1)).toContain('spill.ended');
});
