import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { withOffice } from '../../../../agent/fleet/office/office.ts';
import { takeRetained } from '../../../../agent/fleet/office/retained.ts';
import { matchesSites } from '../../../../agent/fleet/office/site-patterns.ts';
import { openOffice } from '../../../rigs/fleet.ts';
import { Mosquitto, makeCertificate, startMosquitto } from '../../../rigs/mosquitto.ts';
import { freePort, scratchFolder, until } from '../../../rigs/picket.ts';

async function started(config = '') {
  const broker = await startMosquitto(config);
  onTestFinished(() => broker.close());
  return broker;
}

test.each(['5', '3.1.1'])('more retained messages than the queue holds all arrive with MQTT %s', async (protocol) => {
  const { url } = await started('max_queued_messages 1000');
  const office = await openOffice({ url, protocol });
  const topics = Array.from({ length: 3000 }, (_, site) => `picket/s${site}/status`);
  for (const topic of topics) await office.publish({ topic, payload: '{}', retain: true });
  const heard = new Set();
  await office.subscribe('picket/+/status', (_, topic) => heard.add(topic));
  expect(heard.size).toBe(topics.length);
});

test('retained messages that a full queue cuts short are never passed off as all', async () => {
  const acknowledged = async () => ({ kind: 'acknowledged' });
  const session = {
    subscribe(_filter, listener) {
      for (let site = 0; site < 1100; site++) listener(Buffer.from('{}'), `picket/s${site}/status`, true);
      return acknowledged();
    },
    unsubscribe: acknowledged,
    roundTrip: acknowledged,
  };
  expect(await takeRetained(session, 'picket/+/status', () => {})).toEqual({ kind: 'cut-short' });
});

test('subscriptions and a waiting message outlive a restart of the broker', async () => {
  const broker = await started();
  const office = await openOffice({ url: broker.url });
  const heard = [];
  office.onDisconnect(() => heard.push('down'));
  office.onConnect(() => heard.push('up'));
  await office.subscribe('a/+', (payload) => heard.push(String(payload)));
  (await office.subscribe('a/b', () => heard.push('cancelled')))();
  await broker.stop();
  await until(() => !office.isConnected);
  const sent = office.publish({ topic: 'a/b', payload: 'late' });
  await broker.start();
  await sent;
  await until(() => heard.length === 3);
  expect(heard).toEqual(['down', 'up', 'late']);
});

test('an absent broker fails a command at once, and a service waits for it', async () => {
  const broker = new Mosquitto(await freePort());
  onTestFinished(() => broker.close());
  await expect(withOffice({ url: broker.url }, async () => {})).rejects.toThrow(/nothing is listening.*--url/);
  const problems = [];
  const service = withOffice({ url: broker.url, onWaiting: (problem) => problems.push(problem) }, async () => 'ran');
  await until(() => problems.length > 0);
  await broker.start();
  expect(await service).toBe('ran');
});

test('a client certificate opens a broker that asks for one', async () => {
  const folder = scratchFolder();
  const file = (name) => join(folder, name);
  makeCertificate(folder, 'ca');
  for (const name of ['broker', 'desk']) makeCertificate(folder, name, 'ca');
  const port = await freePort();
  await started(`listener ${port} 127.0.0.1\ncafile ${file('ca.crt')}\ncertfile ${file('broker.crt')}
keyfile ${file('broker.key')}\nrequire_certificate true`);
  const connects = (more) =>
    withOffice({ url: `mqtts://localhost:${port}`, ca: file('ca.crt'), ...more }, async (office) => office.isConnected);
  expect(await connects({ cert: file('desk.crt'), certKey: file('desk.key') })).toBe(true);
  await expect(connects({})).rejects.toThrow('No link to the broker');
  await expect(connects({ cert: file('desk.crt') })).rejects.toThrow('--cert-key');
  await expect(connects({ cert: file('desk.crt'), certKey: file('ca.key') })).rejects.toThrow('is not the key');
});

test('a request that is lost is repeated, and silence is explained', async () => {
  const { url } = await started();
  const [office, site] = [await openOffice({ url }), await openOffice({ url })];
  const requests = [];
  await site.subscribe('picket/a/commands', (payload) => {
    const reply = JSON.stringify({ id: JSON.parse(String(payload)).id, error: 'No\u001b[2J.' });
    if (requests.push(String(payload)) === 2) void site.publish({ topic: 'picket/a/replies', payload: reply });
  });
  await site.publish({ topic: 'picket/old/status', payload: '{"online":true}', retain: true });
  await Promise.all([
    expect(office.ask('a', 'ping')).rejects.toThrow('refused: No [2J.'),
    expect(office.ask('old', 'ping', {}, { timeout: 4000 })).rejects.toThrow('takes no requests'),
    expect(office.ask('+', 'ping')).rejects.toThrow("not a gateway's id"),
  ]);
  expect(requests[1]).toBe(requests[0]);
});

test('a star in --sites stands for any characters, and a dot for itself', () => {
  const ids = ['ps-1', 'ps-14', 'ps.1', 'wt-1'];
  const chosen = (...patterns) => ids.filter((id) => matchesSites(patterns, id));
  expect(chosen('ps-*')).toEqual(['ps-1', 'ps-14']);
  expect(chosen('ps.1', '*t*1')).toEqual(['ps.1', 'wt-1']);
  expect(chosen('ps-1*1')).toEqual([]);
});
