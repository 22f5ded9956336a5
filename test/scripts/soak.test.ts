import { join } from 'node:path';
import { expect, test } from 'vitest';
import { brokenEpisodes, gapsIn } from '../../scripts/bench/soak/event-audit.ts';
import { growthOf } from '../../scripts/bench/soak/month.ts';
import { soak } from '../../scripts/bench/soak/run.ts';
import { scratchFolder } from '../rigs/picket.ts';

test('two days with every kind of trouble lose no event and store no wrong value', async () => {
  const command = [process.execPath, '--no-warnings', join(import.meta.dirname, '../../scripts/bench/soak/entry.ts')];
  const { happened, checks } = await soak({ command, folder: scratchFolder(), days: 2, seed: 1 });
  expect([...happened.keys()]).toEqual(expect.arrayContaining(['kill -9', 'boot in 1970', 'link outage', 'reload']));
  expect(checks.filter(({ faults }) => faults.length > 0)).toEqual([]);
}, 180_000);

test('the audits find a gap, a second raise, a forgotten alarm and a leak', () => {
  const events = [1, 3].map((seq) => ({ journal: 'j', seq, type: 'alarm.raised', alarm: 'a', monitor: 'high' }));
  const status = { journal: 'j', seq: 3, alarms: [] };
  expect(gapsIn(events, status)).toEqual(['0 events numbered 2']);
  expect(brokenEpisodes(events, status)).toEqual(['event 3 raises high again', 'high of event 3 was never cleared']);
  expect(
    growthOf(
      [5, 10, 11, 12, 13].map((data) => ({ starts: 1, data })),
      'data',
    ),
  ).toBe(2);
});
