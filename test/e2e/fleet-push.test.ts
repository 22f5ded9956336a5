import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { startFleet } from '../rigs/fleet.ts';
import { until } from '../rigs/picket.ts';

vi.setConfig({ testTimeout: 120_000 });

const statesIn = ({ stdout }) => Object.values<{ state: string }>(JSON.parse(stdout).sites).map(({ state }) => state);

async function retained({ office }, filter) {
  const topics = new Set<string>();
  (await office.subscribe(filter, (_payload, topic, isRetained) => isRetained && topics.add(topic)))();
  return [...topics];
}

test('a threshold reaches every site, and one that was offline catches up after the office has gone', async () => {
  const fleet = await startFleet(3, { updates: 'trial: 1s' });
  const away = fleet.gateways[2];
  const write = (name, text) => writeFileSync(join(fleet.folder, name), text);
  write('site.yaml', fleet.configOf('<<id>>').replace('above: 4', 'above: <<limit>>'));
  write('sites.csv', 'id,limit\nps-1,2.1\nps-2,2.2\nps-3,2.3\n');
  await away.stop('SIGKILL');
  const push = (...more) =>
    fleet.desk(...'fleet push --template site.yaml --values sites.csv --key release.key --json'.split(' '), ...more);

  const pushed = await push('--first', '1', '--overwrite', 'ps-3');
  expect(statesIn(pushed), pushed.stderr).toEqual(['confirmed', 'confirmed', 'waiting']);
  expect(pushed.code).toBe(0);
  expect(await retained(fleet, 'picket-releases/+/+')).toEqual([]);
  expect(await retained(fleet, 'picket/+/commands/+/0')).toEqual([expect.stringMatching(/^picket\/ps-3\//)]);

  await away.start();
  await until(() => away.status().config === '0.0.1' && away.status().online);
  fleet.level = 3;
  await until(() => fleet.gateways.every((gateway) => gateway.status().alarms?.length === 1));
  expect(statesIn(await push())).toEqual(['current', 'current', 'current']);
  expect(await retained(fleet, 'picket/+/commands/#')).toEqual([]);
});

test('a bad release stops at the first site, and a second run does not get past it', async () => {
  const fleet = await startFleet(3);
  await fleet.gateways[2].stop();
  writeFileSync(join(fleet.folder, 'bad.cjs'), 'process.exit(3);\n');
  await fleet.desk(...'release pack --key release.key --version 9.0.0 --bundle bad.cjs --out bad.release'.split(' '));
  for (const _run of [1, 2]) {
    const pushed = await fleet.desk(...'fleet push bad.release --first 1 --json'.split(' '));
    expect(pushed).toMatchObject({ code: 1, stderr: expect.stringContaining('failed at ps-1: it exited with code 3') });
    expect(statesIn(pushed)).toEqual(['failed', 'held', 'held']);
  }
  expect(fleet.gateways[1].events().filter(({ type }) => type.startsWith('update.'))).toEqual([]);
  expect([await retained(fleet, 'picket/+/commands/#'), await retained(fleet, 'picket-releases/#')]).toEqual([[], []]);
});
