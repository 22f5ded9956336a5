import { expect, test } from 'vitest';
import { DEMO_STATION, randomStation } from '../../../drivers/simulator/pump-station/design.ts';
import { HOUR } from '../../../foundation/duration.ts';
import { seededRandom } from '../../../foundation/random.ts';
import { site } from './site.ts';

const SEEDS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
const designOf = (seed: number) => (seed === 0 ? DEMO_STATION : randomStation(seed));

test.each(SEEDS)('at station %i, pumps that fail at any moment of a dry day are never rain', (seed) => {
  const random = seededRandom(seed);
  const { plant, run, well } = site(designOf(seed), seed);
  for (let round = 0; round < 18; round++) {
    run(0.5 + 2 * random.uniform());
    if (round % 3 === 2) for (const pump of plant.pumps) pump.capacityLoss = 0.5 + 0.5 * random.uniform();
    else plant.faults.add(round % 3 === 0 ? 'pump1-blocked' : 'pump1-airlocked');
    run(1.5);
    expect(well.memory.wetAt, `round ${round}`).toBeUndefined();
    plant.faults.clear();
    for (const pump of plant.pumps) pump.capacityLoss = 0;
  }
});

test.each(SEEDS)('at station %i, a storm is recognised, and a pump that it blocks does not prolong it', (seed) => {
  const { plant, run, well, state } = site(designOf(seed), seed);
  run(26);
  plant.addStorm({ start: state.time, duration: 6 * HOUR, peak: 0.8 });
  run(3);
  expect(well.weather.isUnsettled(state.time)).toBe(true);
  run(2);
  plant.faults.add('pump1-blocked');
  run(4);
  expect(well.weather.isStorm(state.time)).toBe(false);
});

test('a flood explains a level that stands at the weir, but no true fault of the meter', () => {
  const { plant, run, well, state } = site();
  const excuses = (name) => well.excuses(state.time, { name, origin: 'sensor' });
  run(6);
  expect(excuses('frozen')).toBe(false);
  plant.addStorm({ start: state.time, duration: 10 * HOUR, peak: 1.4 });
  run(5);
  expect(well.memory.spill).toBeDefined();
  expect(['frozen', 'dropout', 'step'].map(excuses)).toEqual([true, false, false]);
  plant.faults.add('radar-frozen');
  run(0.05);
  expect(excuses('frozen')).toBe(false);
});
