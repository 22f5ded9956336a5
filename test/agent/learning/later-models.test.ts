import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { learningSite } from './site.ts';

const HEALTH = 'kind: auto, inputs: [pump.current, pump.temp], learn: 20h';
const at = (current) => () => [current, 1];

async function trainedSite(keys = HEALTH) {
  const site = await learningSite(keys);
  await site.feed(1300);
  await site.feed(200);
  site.events.length = 0;
  return site;
}

test('retraining says how far normal has moved from the first baseline', async () => {
  const site = await trainedSite(`${HEALTH}, retrain: 20h`);
  await site.feed(1001, at(10.1));
  expect(site.events.at(-1).message).toMatch(
    /Normal has moved since the first baseline: pump.current from [\d.]+ A to 10\.\d+ A/,
  );
});

test('retraining waits while an alarm stands, and says so once', async () => {
  const site = await trainedSite(`${HEALTH}, retrain: 20h`);
  await site.feed(1300, at(30));
  await site.feed(1300, at(30));
  expect(site.story()).toEqual(['raised', 'model.waiting']);
  expect(site.health().detail).toMatch(/waits until the alarm clears/);
});

test.each([
  ['auto', 3],
  ['auto', 60],
  ['sensor-check', 3],
  ['discord', 60],
])('%s stops alarming on what was marked as normal after %i minutes, and still sees a fault', async (kind, minutes) => {
  const site = await trainedSite(`kind: ${kind}, inputs: [pump.current, pump.temp], learn: 20h`);
  const from = site.clock.steady();
  await site.feed(minutes, at(14));
  site.stretches.normal.push({ from, to: Infinity });
  site.monitors.acceptAsNormal('health');
  await site.feed(11, at(14));
  expect(site.story().at(-1)).toBe('model.trained');
  await site.feed(300, at(14));
  expect(site.story().sort()).toEqual(['cleared', 'model.trained', 'raised']);
  // The way back down was not marked, and may alarm.
  await site.feed(200);
  site.events.length = 0;
  await site.feed(200, at(14));
  expect(site.story()).toEqual([]);
  await site.feed(60, at(60));
  expect(site.story()[0]).toBe('raised');
});

test('relearn forgets the old sensor, and restore brings its model back after a restart', async () => {
  const site = await trainedSite();
  expect(() => site.monitors.restore('health')).toThrow(/no previous model/);
  await site.feed(30, at(30));
  site.monitors.relearn('health');
  await site.restart();
  await site.feed(600, at(30));
  expect(site.health().state).toBe('learning');
  await site.feed(610, at(30));
  await site.feed(100, at(30));
  expect(site.story()).toEqual(['raised', 'cleared', 'model.trained']);
  await site.restart();
  site.monitors.restore('health');
  await site.feed(30, at(30));
  expect(site.health().state).toBe('in alarm');
  site.monitors.restore('health');
  expect(site.health().state).toBe('in alarm');
});

async function pretrainedSite(more = '') {
  const donor = await trainedSite();
  await donor.monitors.stop();
  const files = { 'given.model': readFileSync(join(donor.dataDir, 'models/health.model')) };
  return learningSite(`model: given.model, inputs: [pump.current, pump.temp]${more}`, files);
}

test('a pretrained model takes in a normal stretch once the store holds as much as it was trained on', async () => {
  const site = await pretrainedSite();
  await site.feed(600);
  site.stretches.normal.push({ from: site.clock.steady(), to: Infinity });
  await site.feed(30, at(14));
  site.monitors.acceptAsNormal('health');
  await site.feed(30, at(14));
  expect(site.health().detail).toMatch(/^training waits until 21.7 h/);
  await site.restart();
  await site.feed(700, at(14));
  await site.feed(300, at(14));
  expect(site.health()).toMatchObject({ state: 'watching', trained: expect.any(String) });
});

test('a monitor that gives up its pretrained model while in alarm is not kept from learning by that alarm', async () => {
  const site = await pretrainedSite();
  await site.feed(200);
  await site.feed(30, at(30));
  await site.restart(HEALTH);
  await site.feed(1);
  expect(site.story()).toEqual(['raised', 'cleared']);
  expect(site.events[1].message).toMatch(/no model.*fault may remain/);
  expect(site.health().state).toBe('learning');
});

test('a pretrained model watches until the monitor has learnt its own', async () => {
  const site = await pretrainedSite(', learn: 20h');
  await site.feed(600);
  expect(site.health()).toMatchObject({ state: 'watching', score: expect.any(Number), trained: undefined });
  await site.feed(610);
  expect(site.events).toMatchObject([{ type: 'model.trained', message: expect.stringContaining('has not moved') }]);
});
