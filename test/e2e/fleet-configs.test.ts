import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { startFleet } from '../rigs/fleet.ts';
import { until } from '../rigs/picket.ts';

vi.setConfig({ testTimeout: 120_000 });

async function templated(count, options) {
  const fleet = await startFleet(count, { updates: 'trial: 1s', ...options });
  const template = fleet.configOf('<<id>>').replace('above: 4', 'above: <<high>>');
  writeFileSync(join(fleet.folder, 'station.yaml'), template);
  const setHigh = (high) =>
    writeFileSync(
      join(fleet.folder, 'sites.csv'),
      ['id,high', ...fleet.gateways.map(({ id }) => `${id},${high}`)].join('\n'),
    );
  const signed = ['--template', 'station.yaml', '--key', 'release.key'];
  return {
    ...fleet,
    setHigh,
    push: (...args) => fleet.desk('fleet', 'push', ...signed, '--values', 'sites.csv', ...args),
    revert: (...args) => fleet.desk('fleet', 'revert', ...signed, ...args),
  };
}

const edit = ({ configFile }, from, to) =>
  writeFileSync(configFile, readFileSync(configFile, 'utf8').replace(from, to));
const succeeded = (outcome) => expect(outcome.code, outcome.stdout + outcome.stderr).toBe(0);

test('a hand-written gateway shows every difference but no secret, takes the template, and is reverted', async () => {
  const withLogin = (text) =>
    text.replace('priority: high', 'priority: low').replace('type: mqtt,', 'type: mqtt, password: hunter2,');
  const { gateways, broker, folder, setHigh, push, revert } = await templated(1, { edit: withLogin });
  const [site] = gateways;
  const replies = await broker.subscribe('picket/+/replies');
  setHigh('3.5');
  const { stdout } = await push('--dry-run');
  expect(stdout).toContain('monitors.high-level.above: 4 -> 3.5');
  expect(stdout).toContain('monitors.high-level.priority: low -> high');
  expect(stdout).toContain('uplinks.office.password: (secret) -> (not set)');
  expect(JSON.stringify(replies.json('replies'))).toContain('(secret#');
  expect(JSON.stringify(replies.json('replies'))).not.toContain('hunter2');

  edit({ configFile: join(folder, 'station.yaml') }, 'type: mqtt,', 'type: mqtt, password: hunter2,');
  succeeded(await push());
  await until(() => site.status().config === '0.0.1' && site.status().online);
  succeeded(await revert());
  await until(() => site.events().some(({ message }) => /reverted to the installed file/.test(message)));
  await until(() => site.status().online && !site.status().config);
});

test('an edit made while a release waited is reported, kept until --overwrite, and a revert follows the ledger', async () => {
  const { gateways, folder, desk, setHigh, push, revert } = await templated(1);
  const [site] = gateways;
  await site.stop();
  setHigh('4.0');
  succeeded(await desk('fleet', 'render', '--template', 'station.yaml', '--values', 'sites.csv', '--out', 'out'));
  copyFileSync(join(folder, 'out/ps-1.yaml'), site.configFile);
  setHigh('3.5');
  expect((await push()).stdout).toMatch(/above: 4.0 -> 3.5[\s\S]*Will catch up/);

  edit(site, 'above: 4.0', 'above: 4.6');
  await site.start();
  await until(() => site.status().failed?.['0.0.1']?.startsWith('refused:') && site.status().edited);
  await until(() => site.events().some(({ type }) => type === 'config.edited'));
  expect(await push()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('edited at the site: monitors.high-level.above: 4.0 -> 4.6'),
  });
  succeeded(await push('--overwrite', 'ps-1'));
  await until(() => site.status().config && site.status().online && site.status().edited === false);

  setHigh('3.0');
  succeeded(await push());
  const reverted = await revert();
  succeeded(reverted);
  expect(reverted.stdout).toMatch(/above: 3.0 -> 3.5[\s\S]*Confirmed/);

  edit(site, 'every: 200ms', 'every: 300ms');
  await until(() => site.status().edited);
  expect((await push('--dry-run')).stdout).toContain('edited at the site: devices.radar.every: 200ms -> 300ms');
});
