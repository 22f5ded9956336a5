import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdirSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { inspect, startBusySite } from '../../scripts/bench/kills.ts';
import { scratchFolder, startProgram, until } from '../rigs/picket.ts';

const mayMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'tmpfs', '/tmp']).status === 0;

/** A site whose data folder is a small disk, in a mount namespace of its own. */
async function smallSite() {
  const folder = scratchFolder();
  const mount = join(folder, 'data');
  mkdirSync(mount);
  const script = 'mount -t tmpfs -o size=32m tmpfs "$0" && echo mounted && exec sleep 600';
  const holder = startProgram('unshare', ['-rm', 'sh', '-c', script, mount]);
  await until(() => holder.stdout);
  const inside = ['-t', String(holder.pid), '-U', '-m', '--preserve-credentials'];
  const disk = `/proc/${holder.pid}/root${mount}`;
  const site = await startBusySite(folder, 'dataDir: data, minFree: 1MB');
  onTestFinished(site.close);
  return {
    ...site,
    disk,
    start: () => startProgram('nsenter', [...inside, inject('executable'), 'run', '-c', site.config]),
    remount: (mode) => execFileSync('nsenter', [...inside, 'mount', '-o', `remount,bind,${mode}`, mount]),
    fill: () => expect(() => appendFileSync(join(disk, 'filler'), Buffer.alloc(33 * 2 ** 20))).toThrow(/ENOSPC/),
    hears: (type) => until(() => site.heard().some((event) => event.type === type)),
    hearsMore(count) {
      const before = site.heard().length;
      return until(() => site.heard().length > before + count);
    },
    async expectNothingLost(agent) {
      agent.kill('SIGTERM');
      expect((await agent.exited).code).toBe(0);
      const copy = scratchFolder();
      for (const name of ['picket.db', 'picket.db-wal']) cpSync(join(disk, name), join(copy, name));
      const { events, integrity } = inspect(copy);
      expect(integrity).toBe('ok');
      expect(site.heard()).toEqual(events.slice(0, site.heard().length));
      const alarms = events.filter(({ monitor }) => monitor === 'high');
      expect(alarms.filter(({ type }, index) => type === alarms[index - 1]?.type)).toEqual([]);
      return new Set(events.map(({ journal }) => journal)).size;
    },
  };
}

test.skipIf(!mayMount)('on a full disk events are stored in their reserve, across a kill too', async () => {
  const site = await smallSite();
  const first = site.start();
  await site.hearsMore(10);
  site.fill();
  await site.hears('store.failed');
  await site.hearsMore(10);
  first.kill('SIGKILL');
  await first.exited;
  site.fill();
  const second = site.start();
  await site.hearsMore(20);
  rmSync(join(site.disk, 'filler'));
  await site.hearsMore(10);
  expect(await site.expectNothingLost(second)).toBe(1);
});

test.skipIf(!mayMount)('with the reserve gone too, alarms leave from memory and are stored later', async () => {
  const site = await smallSite();
  const agent = site.start();
  await site.hearsMore(10);
  truncateSync(join(site.disk, 'events.reserve'));
  site.fill();
  await until(() => site.heard().at(-1).journal !== site.heard()[0].journal);
  await site.hearsMore(10);
  rmSync(join(site.disk, 'filler'));
  await site.hears('store.recovered');
  expect(await site.expectNothingLost(agent)).toBeGreaterThan(1);
});

test.skipIf(!mayMount)('an agent starts on a read-only disk, and stores its events once it can', async () => {
  const site = await smallSite();
  const first = site.start();
  await site.hearsMore(5);
  await site.expectNothingLost(first);
  site.remount('ro');
  const second = site.start();
  await site.hears('store.failed');
  await site.hearsMore(10);
  site.remount('rw');
  await site.hears('store.recovered');
  expect(await site.expectNothingLost(second)).toBe(2);
});
