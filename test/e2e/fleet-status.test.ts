import { join } from 'node:path';
import { connectAsync } from 'mqtt';
import { expect, onTestFinished, test } from 'vitest';
import { startMosquitto } from '../rigs/mosquitto.ts';
import { picket, scratchFolder } from '../rigs/picket.ts';

const time = new Date().toISOString();
const well = { online: true, version: '0.2.0', time, journal: 'j', seq: 4, alarms: [], heartbeat: 3_600_000 };
const alarm = { alarm: 'x', monitor: 'high-level', priority: 'high', since: time, message: 'level is \x1b[2J4.3 m' };

async function fleet(more = {}) {
  const broker = await startMosquitto();
  onTestFinished(() => broker.close());
  const client = await connectAsync(broker.url);
  const retained = {
    'a-well/status': { ...well, gateway: 'impostor', backlog: { events: 0 } },
    'b-edited/status': { ...well, config: '1.0.3', edited: true },
    'c-full/status': { ...well, problems: ['the disk is full'], backlog: { events: 12 }, seq: 'many' },
    'd-silent/status': { ...well, time: '2020-01-01T00:00:00.000Z' },
    'e-old/status': { online: false, version: '0.1.0', journal: 'j' },
    'f-gone/status': { online: false, version: '0.2.0', journal: 'j' },
    'f-gone/replies': { report: { ...well, alarms: [alarm] } },
    'f-gone/commands/chunk/0': 'bytes',
    'junk/status': 'not a report',
    ...more,
  };
  for (const [topic, message] of Object.entries(retained)) {
    await client.publishAsync(`picket/${topic}`, JSON.stringify(message), { retain: true, qos: 1 });
  }
  await client.endAsync();
  return (...args) => picket(['fleet', ...args, '--url', broker.url]);
}

test('the status puts troubled sites first, and remembers the alarms of one that vanished', async () => {
  const run = await fleet();
  const [table, json, one, slip] = await Promise.all([
    run('status'),
    run('status', '--json', '--sites', 'e-*,f-gone,a-well'),
    run('status', 'f-gone'),
    run('status', 'a-wel'),
  ]);
  const lines = table.stdout.trim().split('\n');
  expect(lines.slice(1, 7).map((line) => line.split(/ {2,}/).slice(0, 6))).toEqual([
    ['f-gone', 'offline', '0.2.0', 'installed', 'high-level (high)', '?'],
    ['e-old', 'offline', '0.1.0', '?', '?', '?'],
    ['d-silent', 'silent', '0.2.0', 'installed', '-', '?'],
    ['c-full', 'degraded', '0.2.0', 'installed', '-', '12 events'],
    ['b-edited', 'ok', '0.2.0', '1.0.3 (local edit)', '-', '?'],
    ['a-well', 'ok', '0.2.0', 'installed', '-', '-'],
  ]);
  expect(lines.at(-1)).toBe('6 sites: 2 offline, 1 silent, 1 degraded, 2 ok; 1 in alarm; 1 edited locally.');
  expect(JSON.parse(json.stdout)).toMatchObject([
    { gateway: 'f-gone', online: false, alarms: [alarm], lastHeard: time },
    { gateway: 'e-old', alarms: null, lastHeard: null },
    { gateway: 'a-well', health: 'ok' },
  ]);
  expect(one.stdout).toMatch(/Alarms when last heard:\n {2}high-level .* level is {2}\[2J4.3 m/);
  expect(slip).toMatchObject({ code: 2, stderr: expect.stringContaining('"a-wel". Did you mean "a-well"?') });
});

test('a retired site is forgotten whole, and an online one only by force', async () => {
  const run = await fleet();
  const [gone, online, wild] = await Promise.all([
    run('forget', 'f-gone'),
    run('forget', 'a-well'),
    run('forget', '#'),
  ]);
  expect(gone.stdout).toBe('Forgot f-gone: cleared 3 retained messages.\n');
  expect([online.code, wild.code]).toEqual([2, 2]);
  expect((await run('forget', 'a-well', '--force')).code).toBe(0);
  expect((await run('status')).stdout).toMatch(/\n4 sites/);
});

test('an offline site shows the releases that wait for it, without those it has met', async () => {
  const waiting = ['1.0.3', '1.0.4'].map((version) => ({
    release: `${version}-0123456789ab`,
    size: 9,
    shared: false,
    slots: ['config'],
    posted: 1,
  }));
  const run = await fleet({ 'away/status': { ...well, online: false, config: '1.0.3' }, 'away/commands': { waiting } });
  const [text, json] = await Promise.all([run('status', 'away'), run('status', 'away', '--json')]);
  expect(text.stdout).toMatch(/^Waiting +1\.0\.4/m);
  expect(JSON.parse(json.stdout).waiting).toEqual(['1.0.4']);
});

test('an order or a fetch says why an unknown, offline or old site is not asked', async () => {
  const run = await fleet({ 'old/status': { online: true, version: '0.1.0' } });
  const out = join(scratchFolder(), 'ana');
  await picket(['release', 'keygen', '--out', out]);
  const [order, fetch] = await Promise.all([
    run('ack', 'a-wel,f-gone,old', 'level', '--key', `${out}.key`),
    run('fetch', 'a-wel', '--from', '1h', '--out', `${out}.csv`),
  ]);
  expect(order.code).toBe(1);
  expect(order.stderr).toMatch(/Did you mean "a-well".*"f-gone" is offline.*"old" runs a version that takes no/s);
  expect(fetch).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean "a-well"?') });
});

test('a rollback at a late site is told with the command that withdraws the release from the others', async () => {
  const waiting = [{ release: '1.0.4-0123456789ab', size: 9, shared: false, slots: ['config'], posted: 1 }];
  const run = await fleet({
    'late/status': { ...well, failed: { '1.0.2': 'it is long forgotten', '1.0.4': 'it hung' } },
    'took/status': { ...well, config: '1.0.4' },
    ...Object.fromEntries(['late', 'took', 'e-old', 'f-gone'].map((id) => [`${id}/commands`, { waiting }])),
  });
  const [told, advice] = (await run('status')).stdout.trim().split('\n\n').at(-1).split('\n');
  expect(told).toBe('Release 1.0.4 was rolled back at late: it hung.');
  const cancelled = await run(...advice.split('picket fleet ')[1].split(' '));
  expect(cancelled.stdout.trim().split('\n').sort()).toEqual(['e-old: withdrew 1.0.4.', 'f-gone: withdrew 1.0.4.']);
  expect((await run('status')).stdout).toMatch(/it hung\.\n$/);
});
