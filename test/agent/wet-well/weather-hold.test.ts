import { expect, test } from 'vitest';
import { pumpStation } from '../../../agent/demo/pump-station.ts';
import { setStage } from '../../../agent/demo/stage.ts';
import { stationResponder } from '../../../drivers/simulator/pump-station/instruments.ts';
import { PumpStation } from '../../../drivers/simulator/pump-station/plant.ts';
import { HOUR, MINUTE } from '../../../foundation/duration.ts';

const { start } = pumpStation;
const TIMEOUT = 100_000;

/** The first event of the learnt level monitor, with the real agent polling the plant that `arrange` has upset. */
async function firstEvent(arrange) {
  await using cleanup = new AsyncDisposableStack();
  const plant = new PumpStation(14, start);
  const simulate = (now) => ({ respond: stationResponder(plant, now), faults: plant.faults, breakdowns: [] });
  // With the demo's own vote, the alarm comes before the rain is heavy enough to be a storm.
  const config = (port) => pumpStation.config(port).replace(/tau: [\d.]+/, 'tau: 0.8');
  const { clock, journalled } = await setStage({ ...pumpStation, speed: 3000, config, simulate }, true, cleanup);
  arrange(plant, clock);
  const first = () => journalled.find(({ monitor }) => monitor === 'level-shape');
  await expect.poll(first, { timeout: TIMEOUT }).toBeDefined();
  return first();
}

test("a pump that blocks in mid-run does not hold a learning monitor's alarm", { timeout: TIMEOUT }, async () => {
  const event = await firstEvent((plant, clock) =>
    clock.at(start + 52 * MINUTE, () => plant.faults.add('pump1-blocked')),
  );
  expect(event.type).toBe('alarm.raised');
});

test("a storm holds a learning monitor's alarm", { timeout: TIMEOUT }, async () => {
  const event = await firstEvent((plant) =>
    plant.addStorm({ start: start + 2 * HOUR, duration: 12 * HOUR, peak: 0.8 }),
  );
  expect(event).toMatchObject({ type: 'alarm.held', held: 'weather' });
});
