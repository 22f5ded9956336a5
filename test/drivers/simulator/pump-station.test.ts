import { expect, test } from 'vitest';
import { randomStation } from '../../../drivers/simulator/pump-station/design.ts';
import { PumpStation } from '../../../drivers/simulator/pump-station/plant.ts';
import { DAY, HOUR, MINUTE } from '../../../foundation/duration.ts';

function day(fault?) {
  const station = new PumpStation(1, 0);
  if (fault) station.faults.add(fault);
  return Array.from({ length: DAY / MINUTE }, (_, minute) => {
    station.advanceTo((minute + 1) * MINUTE);
    const running = station.pumps.map((pump) => Number(pump.running)).join('');
    return { level: station.level, radar: station.radarLevel, running };
  });
}

test('the history depends on the seed, and not on how it is stepped', () => {
  const [same, other] = [1, 2].map((seed) => new PumpStation(seed, 0));
  same.advanceTo(DAY);
  other.advanceTo(DAY);
  expect(same.level).toBe(day().at(-1).level);
  expect(other.level).not.toBe(same.level);
});

test('healthy pumps take turns and hold the level between its set points', () => {
  const minutes = day();
  const states = minutes.map(({ running }) => running).filter((state, index, all) => state !== all[index - 1]);
  expect(states.slice(0, 80).join(' ')).toBe(Array(20).fill('00 10 00 01').join(' '));
  expect(minutes.every(({ level }) => level > 0.95 && level < 2.05)).toBe(true);
});

test('a blocked pump needs the other to assist', () => {
  expect(day('pump1-blocked').some(({ running }) => running === '11')).toBe(true);
});

test('a tripped pump leaves all the work to the other', () => {
  expect(new Set(day('pump1-tripped').map(({ running }) => running))).toEqual(new Set(['00', '01']));
});

test.each([
  ['radar-frozen', 1.4],
  ['radar-no-echo', NaN],
  ['radar-dropout', 0],
])('%s changes the reading and not the well', (fault, reading) => {
  const minutes = day(fault);
  expect(new Set(minutes.map(({ radar }) => radar))).toEqual(new Set([reading]));
  expect(minutes.at(-1).level).toBe(day().at(-1).level);
});

test.each(['fixed', 'variable'])('at %s speed, what flows in is pumped, spilt or still in the well', (drive) => {
  const station = new PumpStation(3, 0, randomStation(3, { drive }));
  station.addStorm({ start: 2 * HOUR, duration: 8 * HOUR, peak: 1.4 });
  const before = station.level;
  let kept = 0;
  for (let time = 5000; time <= DAY; time += 5000) {
    station.advanceTo(time);
    kept += 5 * (station.inflow - station.pumps[0].flow - station.pumps[1].flow);
  }
  expect(station.spills).toHaveLength(1);
  expect(kept - station.spills[0].volume).toBeCloseTo((station.level - before) * station.design.area, 6);
});

test.each([
  [['storm'], false, 0],
  [['flood'], true, 1],
  [['flood', 'float-stuck-low'], false, 1],
  [['float-stuck-high'], true, 0],
])('with %j the float is %s, and there are %i spills', (faults, floatHigh, spills) => {
  const station = new PumpStation(1, 0);
  for (const fault of faults) station.faults.add(fault);
  station.advanceTo(2 * HOUR);
  expect([station.floatHigh, station.spills.length]).toEqual([floatHigh, spills]);
});

test.each(['short-cycling', 'backflow'])('%s makes the pumps start more often', (fault) => {
  const changes = (minutes) => minutes.filter(({ running }, index) => running !== minutes[index - 1]?.running).length;
  expect(changes(day(fault))).toBeGreaterThan(1.15 * changes(day()));
});
