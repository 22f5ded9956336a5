import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../../foundation/duration.ts';
import { learningSite } from './site.ts';

const HEALTH = 'kind: auto, inputs: [pump.current, pump.temp], learn: 20h';

test('learning counts time watched, through an outage, a restart and a step of the clock', async () => {
  const site = await learningSite(HEALTH);
  await site.feed(600);
  site.clock.moveTo(site.clock.steady() + 30 * DAY);
  await site.restart();
  site.step = -900 * DAY;
  await site.feed(301);
  expect(site.health()).toMatchObject({ state: 'learning', detail: '5 h of readings still to watch' });
  expect(site.health().progress).toBeCloseTo(0.75, 2);
  await site.feed(310);
  expect(site.health()).toMatchObject({ state: 'watching', trained: expect.any(String) });
  await site.restart();
  await site.feed(30, () => [30, 1]);
  expect(site.story()).toEqual(['model.trained', 'raised']);
});

test('an edited monitor drops its model, and learns at once from what is stored', async () => {
  const site = await learningSite(HEALTH);
  await site.feed(1300);
  await site.restart('kind: auto, inputs: [pump.temp, pump.current], learn: 20h');
  expect(site.health().state).toBe('learning');
  await site.feed(1);
  await site.feed(100);
  expect(site.story()).toEqual(['model.trained', 'model.trained']);
});

test('a damaged model is replaced from the store', async () => {
  const site = await learningSite(HEALTH);
  await site.feed(1300);
  await site.monitors.stop();
  writeFileSync(join(site.dataDir, 'models/health.model'), 'picket-model 1 0\n');
  await site.restart();
  await site.feed(1);
  expect(site.story()).toEqual(['model.trained', 'model.trained']);
});

test('maintenance is neither counted nor learnt', async () => {
  const site = await learningSite(HEALTH);
  site.stretches.excluded.push({ from: site.clock.steady(), to: site.clock.steady() + 10 * HOUR });
  await site.feed(1300, (minute) => [minute < 600 ? 30 : 10, 1]);
  expect(site.health().state).toBe('learning');
  await site.feed(600);
  await site.feed(30, () => [30, 1]);
  expect(site.story()).toEqual(['model.trained', 'raised']);
});

test('a gated monitor waits for its machine, ignores stops and inrush, and holds an alarm across a stop', async () => {
  const site = await learningSite(`${HEALTH}, when: pump.running`);
  const cycles = (current) => (minute) => (minute % 60 >= 40 ? [0, 0] : [minute % 60 < 2 ? 60 : current, 1]);
  await site.feed(1300, () => [0, 0]);
  expect(site.health().detail).toMatch(/^waits for the machine to run/);
  await site.feed(1800, cycles(10));
  await site.feed(300, cycles(10));
  expect(site.story()).toEqual(['model.trained']);
  await site.feed(120, cycles(60));
  await site.feed(300, () => [10, 0]);
  expect(site.story()).toEqual(['model.trained', 'raised']);
  await site.feed(300, cycles(10));
  expect(site.story()).toEqual(['model.trained', 'raised', 'cleared']);
});

test('a failing trainer is reported once, and tried again ever less often', async () => {
  const site = await learningSite(HEALTH);
  const { train } = site;
  await site.feed(1);
  let attempts = 0;
  site.train = () => Promise.reject(new Error(`crash ${++attempts}`));
  await site.feed(1300);
  for (let minute = 0; minute < 7; minute++) await site.feed(1);
  expect(attempts).toBe(4);
  expect(site.health().detail).toBe('training failed, and will be tried again: crash 4');
  site.train = train;
  await site.feed(20);
  expect(site.story()).toEqual(['model.failed', 'model.trained']);
});
