import { generateKeyPairSync } from 'node:crypto';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connectAsync } from 'mqtt';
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

test('pushes to different sites get different versions, and a dry revert names the newest without a key', async () => {
  const { gateways, desk, setHigh, push } = await templated(2);
  setHigh('3.5');
  for (const [index, site] of gateways.entries()) {
    succeeded(await push('--sites', site.id));
    await until(() => site.status().config && site.status().online);
    expect(site.status().config).toBe(`0.0.${index + 1}`);
  }
  const keyless = (...args) => desk('fleet', 'revert', '--template', 'station.yaml', ...args);
  expect((await keyless('--dry-run')).stdout).toMatch(/^Undoing push 0.0.2.\n1 site to change: ps-2\n/);
  expect(await keyless()).toMatchObject({ code: 2, stderr: expect.stringContaining('--key') });
});

test('a push with an untrusted key is neither awaited nor gone back to', async () => {
  const { folder, setHigh, push, revert } = await templated(2);
  const { privateKey } = generateKeyPairSync('ed25519');
  writeFileSync(join(folder, 'other.key'), privateKey.export({ type: 'pkcs8', format: 'pem' }), { mode: 0o600 });
  setHigh('3.5');
  // The trusted key lets the office learn the hand-written files.
  succeeded(await push('--dry-run'));
  expect((await push('--key', 'other.key')).stderr).toContain('Halted: release 0.0.1');
  const retried = await push();
  succeeded(retried);
  expect(retried.stdout).not.toContain('sent earlier');
  expect((await revert('--dry-run', '--to', '0.0.1')).stderr).toContain('refused or rolled back');
});

test('a dry revert says that a release with a model bars the way back to a hand-written file', async () => {
  const { gateways, broker, setHigh, push, revert } = await templated(1);
  const [site] = gateways;
  setHigh('3.5');
  succeeded(await push());
  await until(() => site.status().config && site.status().online);
  await site.stop();
  const status = JSON.stringify({ ...site.status(), models: { 'a.model': '0.0.1' } });
  const client = await connectAsync(broker.url);
  await client.publishAsync('picket/ps-1/status', status, { retain: true, qos: 1 });
  await client.endAsync();
  expect((await revert('--dry-run', '--to', 'installed')).stdout).toMatch(/skipped: ps-1\n.*also supplies a.model/);
});

test('a trial that lacks its model says so with one full stop', async () => {
  const { folder, setHigh, push } = await templated(1);
  const configFile = join(folder, 'station.yaml');
  edit({ configFile }, /^monitors:\n/m, '$&  odd: { inputs: [radar.level], model: a.model }\n');
  setHigh('3.5');
  const { stdout, stderr } = await push();
  expect(stdout).toContain('send it with --model');
  expect(stderr).toMatch(/no such file or directory\.(?!\.)/);
});
