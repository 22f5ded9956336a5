import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sparkplugSchema } from '../../../../agent/uplinks/sparkplug/config.ts';
import { startMosquitto } from '../../../rigs/mosquitto.ts';
import { scratchFolder } from '../../../rigs/picket.ts';
import { startHost } from './host.ts';
import { memorySite, RADAR } from './site.ts';

vi.setConfig({ testTimeout: 30_000 });

const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
const valuesOf = (metrics) => metrics.map(({ value }) => value);
const NCMD = 'spBv1.0/Picket/NCMD/ps-1';

async function setUp(config?, login?) {
  const broker = await startMosquitto(config);
  onTestFinished(() => broker.close());
  const host = await startHost(broker.url, login);
  onTestFinished(() => expect(host.violations).toEqual([]));
  const site = memorySite();
  site.poll([1, 'invalid']);
  site.cursor = 1;
  const births = (count) => until(() => expect(host.of('DBIRTH')).toHaveLength(count));
  return { broker, host, site, births };
}

/** A link to the broker that can swallow everything without closing. */
async function lossyLink(port) {
  const link = { port: 0, swallows: false };
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: '127.0.0.1', noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.on('data', (bytes) => link.swallows || to.write(bytes));
      from.on('error', () => {}).on('close', () => to.destroy());
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  link.port = server.address().port;
  return link;
}

test.each(['5', '3.1.1'])('on MQTT %s, births hold every metric, and only changes follow', async (protocol) => {
  const { broker, host, site, births } = await setUp();
  const uplink = site.start(broker.port, { protocol });
  await births(1);
  expect(Object.fromEntries(host.of('NBIRTH')[0].metrics.map(({ name, value }) => [name, value]))).toEqual({
    bdSeq: 0,
    'Node Control/Rebirth': false,
    'Properties/Version': '1.0.0',
    Event: null,
    'Standing Alarms': 0,
    'Alarms/high': false,
    'Silent/radar': false,
  });
  expect(host.of('DBIRTH')[0]).toMatchObject({
    topic: 'spBv1.0/Picket/DBIRTH/ps-1/radar',
    metrics: [
      { name: 'level', type: 'Double', value: 1, engUnit: 'm', Quality: 192 },
      { name: 'temp', value: null, Quality: 0 },
    ],
  });
  for (const values of [
    [1, 'invalid'],
    [2, 20],
    [2, 20],
    ['stale', 20],
  ])
    site.poll(values);
  site.alarm('high', true);
  await until(() => expect(site.journal.cursor).toBe(1));
  await uplink.stop();
  await until(() => expect(valuesOf(host.values('NDEATH', 'bdSeq'))).toEqual([0]));
  expect(host.values('DDATA', 'level')).toMatchObject([
    { value: 2, historical: false },
    { value: null, Quality: 500 },
  ]);
  expect(host.values('DDATA', 'temp')).toMatchObject([{ value: 20, Quality: 192 }]);
  expect(host.values('NDATA', 'Alarms/high')).toMatchObject([{ value: true, historical: false }]);
  expect(site.cursor).toBe(5);

  site.start(broker.port);
  await births(2);
  expect(valuesOf(host.values('NBIRTH', 'bdSeq'))).toEqual([0, 1]);
  expect(valuesOf(host.values('NBIRTH', 'Alarms/high'))).toEqual([false, true]);
});

test('a backlog is historical, follows the present and the events, and lets live values through', async () => {
  const { broker, host, site } = await setUp();
  for (const level of upTo(30_000)) site.poll([level, 20]);
  for (const count of upTo(301)) site.alarm('high', count % 2 === 1);
  host.client.on('message', (topic) => topic.includes('DBIRTH') && site.poll([-1, 20]));
  site.start(broker.port);
  await until(() => expect(site.cursor).toBe(30_002));
  const levels = await until(() => {
    const received = host.values('DDATA', 'level');
    expect(received.length).toBe(30_001);
    return received;
  });
  expect(valuesOf(host.values('DBIRTH', 'level'))).toEqual([30_000]);
  expect(host.events().map(({ seq, historical }) => historical && seq)).toEqual(upTo(301));
  expect(new Set(host.values('NDATA', 'Event').map(({ time }) => time)).size).toBe(301);
  const types = host.messages.map(({ type }) => type);
  expect(types.lastIndexOf('NDATA')).toBeLessThan(types.indexOf('DDATA'));
  const past = levels.filter(({ historical }) => historical);
  expect(valuesOf(past)).toEqual(upTo(30_000));
  expect(past.map(({ time }) => time)).toEqual(site.frames.slice(1, -1).map(({ time }) => time));
  expect(levels.findIndex(({ value }) => value === -1)).toBeLessThan(15_000);
  expect(Math.max(...host.messages.map(({ bytes }) => bytes))).toBeLessThan(16_100);
});

test('the backlog of a renewed journal, whose numbers start again, is historical too', async () => {
  const { broker, host, site, births } = await setUp();
  site.alarm('high', true);
  site.alarm('high', false);
  site.journal.origin = 2;
  site.start(broker.port);
  await births(1);
  site.alarm('high', true);
  await until(() => expect(host.events()).toHaveLength(3));
  expect(host.values('NDATA', 'Alarms/high').map(({ historical }) => historical)).toEqual([true, true, false]);
});

test('what a link swallows moves no cursor, and is sent again after the will and a new birth', async () => {
  const { broker, host, site, births } = await setUp();
  const link = await lossyLink(broker.port);
  const uplink = site.start(link.port, { timeout: '1s' });
  await births(1);
  link.swallows = true;
  site.poll([5, 20]);
  site.alarm('high', true);
  site.poll([1, 20]);
  site.alarm('high', false);
  await until(() => expect(uplink.health().problem).toMatch(/no answer/));
  expect([site.journal.cursor, site.cursor]).toEqual([0, 1]);
  link.swallows = false;
  await until(() => expect(valuesOf(host.values('DDATA', 'level'))).toEqual([5, 1]));
  await until(() => expect([site.journal.cursor, site.cursor]).toEqual([2, 3]));
  expect(host.events().map(({ seq }) => seq)).toEqual([1, 2]);
  expect(valuesOf(host.values('NDEATH', 'bdSeq'))).toEqual([0]);
  expect(valuesOf(host.values('NBIRTH', 'bdSeq'))).toEqual([0, 1]);
});

test('data waits for the primary host, and an outdated death of the host is ignored', async () => {
  const { broker, host, site, births } = await setUp();
  site.alarm('high', true);
  const uplink = site.start(broker.port, { primaryHost: 'scada' });
  const waits = () => until(() => expect(uplink.health().problem).toMatch(/has not said that it is online/));
  await waits();
  expect([host.messages, site.journal.cursor]).toEqual([[], 0]);
  await host.state(true, 1000);
  await births(1);
  await host.state(false, 999);
  await host.client.publishAsync('spBv1.0/STATE/scada', 'OFFLINE', { qos: 1 });
  site.alarm('high', false);
  await until(() => expect(site.journal.cursor).toBe(2));
  expect(host.of('NDEATH')).toEqual([]);

  await host.state(false, 1000);
  await until(() => expect(host.of('NDEATH')).not.toEqual([]));
  site.alarm('high', true);
  await waits();
  expect(site.journal.cursor).toBe(2);
  await host.state(true, 2000);
  await until(() => expect(host.events().at(-1)).toMatchObject({ seq: 3, historical: true }));
});

test('a burst of rebirth requests keeps bdSeq and is answered twice at most; other commands do nothing', async () => {
  const { broker, host, site, births } = await setUp();
  site.start(broker.port);
  await births(1);
  await host.command(NCMD, 'Node Control/Reboot', true);
  await host.client.publishAsync(NCMD, 'not a payload', { qos: 1 });
  site.alarm('high', true);
  await until(() => expect(site.journal.cursor).toBe(1));
  expect(host.of('NBIRTH')).toHaveLength(1);
  await host.command(NCMD, 'Node Control/Rebirth', true);
  await births(2);
  for (const _ of upTo(50)) await host.command(NCMD, 'Node Control/Rebirth', true);
  await births(3);
  expect(valuesOf(host.values('NBIRTH', 'bdSeq'))).toEqual([0, 0, 0]);
});

test('a silent device dies after its backlog is out, and is born again when it answers', async () => {
  const { broker, host, site } = await setUp();
  site.poll([2, 20]);
  site.poll(['timeout', 'timeout']);
  site.alarm('silent:radar', true);
  site.start(broker.port);
  await until(() => expect(site.cursor).toBe(3));
  await until(() => expect(valuesOf(host.values('DDATA', 'level'))).toEqual([2, null]));
  await until(() => expect(host.messages.at(-1).type).toBe('DDEATH'));
  site.poll([3, 20]);
  site.alarm('silent:radar', false);
  await until(() => expect(host.values('DBIRTH', 'level').at(-1).value).toBe(3));
  await until(() => expect(host.values('NDATA', 'Silent/radar').at(-1).value).toBe(false));
});

test('a spent budget marks points stale and holds them until the next day, but not alarms', async () => {
  const { broker, host, site, births } = await setUp();
  const uplink = site.start(broker.port, { budget: '5KB' });
  await births(1);
  site.alarm('high', true, { message: 'x'.repeat(6000) });
  await until(() => expect(uplink.health().telemetry.problem).toMatch(/budget/));
  site.poll([2, 20]);
  site.poll([3, 20]);
  site.alarm('high', false);
  await until(() => expect(site.journal.cursor).toBe(2));
  await until(() => expect(host.values('DDATA', 'level')).toMatchObject([{ value: null, Quality: 500 }]));
  expect(site.cursor).toBe(1);
  site.clockStep = 86_400_000;
  site.poll([4, 20]);
  await until(() => expect(valuesOf(host.values('DDATA', 'level'))).toEqual([null, 4, 2, 3, 4]));
});

test('an ACL that denies publishing loses no event', async () => {
  const acl = join(scratchFolder(), 'acl');
  const allow = (access) => writeFileSync(acl, `topic ${access} spBv1.0/#\ntopic write spBv1.0/+/NDEATH/+\n`);
  allow('read');
  const lasting = { clientId: 'host', clean: false, reconnectPeriod: 20, properties: { sessionExpiryInterval: 60 } };
  const { broker, host, site } = await setUp(`acl_file ${acl}\nqueue_qos0_messages true`, lasting);
  site.alarm('high', true);
  const uplink = site.start(broker.port, { timeout: '1s' });
  await until(() => expect(uplink.health().problem).toMatch(/lets this login publish|own messages back/));
  expect(site.journal.cursor).toBe(0);
  allow('readwrite');
  await broker.restart();
  await until(() => expect(host.events()).toMatchObject([{ seq: 1 }]));
  await until(() => expect([site.journal.cursor, uplink.health().problem]).toEqual([1, undefined]));
});

test('without its echo the node still sends events, and counts them as delivered only if told to', async () => {
  const acl = join(scratchFolder(), 'acl');
  writeFileSync(acl, 'topic write spBv1.0/#\nuser host\ntopic read spBv1.0/#\n');
  const { broker, host, site } = await setUp(`acl_file ${acl}`, { username: 'host' });
  const uplink = site.start(broker.port, { timeout: '1s' });
  await until(() => expect(uplink.health().problem).toMatch(/own messages back/));
  site.alarm('high', true);
  await until(() => expect(host.events()).toHaveLength(1));
  await uplink.stop();
  expect(site.journal.cursor).toBe(0);
  site.start(broker.port, { echo: false });
  await until(() => expect(site.journal.cursor).toBe(1));
});

test("messages shrink to the broker's limit, and an event too large for it goes without evidence", async () => {
  const { broker, host, site } = await setUp('max_packet_size 1500');
  site.alarm('high', true, { evidence: { blame: ['x'.repeat(2000)] } });
  for (const level of upTo(500)) site.poll([level, 20]);
  site.start(broker.port);
  await until(() => expect([site.journal.cursor, site.cursor]).toEqual([1, 501]));
  await until(() => expect(new Set(valuesOf(host.values('DDATA', 'level'))).size).toBe(500));
  expect(host.events().at(-1)).toMatchObject({ seq: 1, shortened: true });
});

test('old readings in another unit are left out and reported, and an interval thins the rest', async () => {
  const { broker, host, site } = await setUp();
  site.poll([13, 20], { ...RADAR, id: 2, points: [{ name: 'level', unit: 'ft' }, { name: 'temp' }] });
  for (const level of upTo(1000)) site.poll([level + 100, 20]);
  site.start(broker.port, { telemetry: '1s' });
  await until(() => expect(site.cursor).toBe(1002));
  await until(() => expect(host.values('DDATA', 'level')[0].value).toBe(101));
  expect(host.values('DDATA', 'level').length).toBeLessThanOrEqual(2);
  expect(site.journal.logged).toContainEqual(expect.stringMatching(/radar \(level\) are not sent/));
});

test('an id that would change the topic is refused, and telemetry is raw unless turned off', () => {
  const parse = (settings) => sparkplugSchema.safeParse({ type: 'sparkplug', url: 'mqtt://127.0.0.1', ...settings });
  for (const group of ['a/b', '+', '#', '']) expect(parse({ group }).success).toBe(false);
  expect(parse({ group: 'North Works', node: '14' }).data).toMatchObject({ node: '14', telemetry: 'raw' });
  expect(parse({ telemetry: 'off' }).data.telemetry).toBeUndefined();
});
