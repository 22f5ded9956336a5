import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { inspect, startBusySite } from '../../scripts/bench/kills.ts';
import { picket, scratchFolder, startPicket, until } from '../rigs/picket.ts';

test('an agent whose database has lost its first page starts, keeps its events and tells the office', async () => {
  const folder = scratchFolder();
  const site = await startBusySite(folder);
  onTestFinished(site.close);
  const runUntil = async (condition) => {
    const agent = startPicket(['run', '-c', site.config]);
    await until(condition);
    agent.kill('SIGTERM');
    expect((await agent.exited).code).toBe(0);
    return inspect(join(folder, 'data'));
  };
  const before = await runUntil(() => site.heard().length > 5);
  const path = join(folder, 'data/picket.db');
  writeFileSync(path, readFileSync(path).fill(0, 0, 512));
  expect(await picket(['events', '-c', site.config])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/salvages/),
  });

  const after = await runUntil(() => site.heard().some(({ type }) => type === 'store.salvaged'));
  expect(after.integrity).toBe('ok');
  expect(after.events.slice(0, before.events.length)).toEqual(before.events);
  expect(after.events[before.events.length]).toMatchObject({ type: 'store.damaged', seq: 1 });
  expect(site.heard()).toEqual(after.events.slice(0, site.heard().length));
});
