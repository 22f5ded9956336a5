import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { generate, parser } from 'mqtt-packet';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startUplink } from '../../../agent/uplinks/start.ts';
import { memoryJournal } from '../../rigs/memory-journal.ts';
import { startMosquitto } from '../../rigs/mosquitto.ts';

vi.setConfig({ testTimeout: 40_000 });

const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 10 });
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
const alarm = (id) => ({ alarm: id, monitor: 'high', priority: 'high', since: 'then', message: 'The level is high.' });

async function mosquitto(config?) {
  const broker = await startMosquitto(config);
  onTestFinished(() => broker.close());
  return broker;
}

async function uplinkTo(port, journal, settings = {}) {
  const base = { name: 'office', type: 'mqtt', host: '127.0.0.1', secure: false, keepalive: 60_000, timeout: 20_000 };
  const uplink = await startUplink({ ...base, port, ...settings }, journal.parts);
  onTestFinished(() => uplink.stop());
  return uplink;
}

/** A broker that leaves each publication to the test. */
async function scriptedBroker(onPublish, properties = {}) {
  const broker = { port: 0, connections: 0 };
  const server = createServer({ noDelay: true }, (socket) => {
    broker.connections++;
    const send = (packet) => socket.write(generate(packet, { protocolVersion: 5 }));
    const packets = parser().on('packet', (packet) => {
      if (packet.cmd === 'connect') send({ cmd: 'connack', sessionPresent: false, reasonCode: 0, properties });
      if (packet.cmd !== 'publish') return;
      onPublish(packet, () => send({ cmd: 'puback', messageId: packet.messageId, reasonCode: 0 }), socket);
    });
    socket.on('data', (bytes) => packets.parse(bytes)).on('error', () => {});
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  broker.port = server.address().port;
  return broker;
}

test('a backlog arrives whole and in order after an outage, behind the status', async () => {
  const broker = await mosquitto();
  const office = await broker.subscribe();
  await broker.stop();
  const journal = memoryJournal();
  journal.append(500);
  const uplink = await uplinkTo(broker.port, journal);
  await until(() =>
    expect(uplink.health()).toMatchObject({ connected: false, problem: expect.stringMatching(/listening/) }),
  );
  expect(journal.cursor).toBe(0);

  await broker.start();
  await until(() => expect(office.json('events').map((event) => event.seq)).toEqual(upTo(500)));
  await until(() => expect(journal.cursor).toBe(500));
  expect(office.messages[0].topic).toBe('picket/ps-1/status');
  expect(uplink.health()).toMatchObject({ connected: true, problem: undefined });
  expect(journal.logged).toEqual([expect.stringMatching(/No link/), expect.stringMatching(/Connected/)]);
});

test('the retained status follows the standing alarms, and a clean stop keeps them', async () => {
  const broker = await mosquitto();
  const office = await broker.subscribe();
  const journal = memoryJournal();
  const uplink = await uplinkTo(broker.port, journal);
  await until(() => expect(office.json('status')).toMatchObject([{ online: true, alarms: [] }]));
  journal.append();
  journal.alarms = [alarm('a')];
  journal.append();
  await until(() => expect(journal.cursor).toBe(2));
  await uplink.stop();

  const latecomer = await broker.subscribe();
  await until(() => expect(latecomer.json('status')).toMatchObject([{ online: false, alarms: [alarm('a')] }]));
  await until(() => expect(office.json('status').map((status) => status.online)).toEqual([true, true, false]));
});

test('the broker announces a gateway that vanishes, without a stale list of alarms', async () => {
  const broker = await mosquitto();
  const office = await broker.subscribe();
  const sockets = [];
  const relay = createServer((socket) => {
    const onward = connect(broker.port, '127.0.0.1');
    sockets.push(socket, onward);
    socket.pipe(onward).pipe(socket);
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  await uplinkTo(relay.address().port, memoryJournal());
  await until(() => expect(office.json('status')).toHaveLength(1));
  relay.close();
  for (const socket of sockets) socket.destroy();
  const will = { gateway: 'ps-1', version: '1.0.0', journal: 'j', online: false };
  await until(() => expect(office.json('status')[1]).toEqual(will));
});

test('an event that the broker denies stays in the journal until it is allowed', async () => {
  const broker = await mosquitto();
  const office = await broker.subscribe();
  const acl = join(broker.folder, 'acl');
  writeFileSync(acl, 'topic read picket/#\ntopic write picket/+/status\n');
  await broker.restart(`acl_file ${acl}`);
  const journal = memoryJournal();
  journal.append(3);
  const uplink = await uplinkTo(broker.port, journal);
  await until(() => expect(uplink.health().problem).toMatch(/refused.*Not authorized/));
  expect(journal.cursor).toBe(0);

  await broker.restart('');
  await until(() => expect(office.json('events').map((event) => event.seq)).toEqual([1, 2, 3]));
  await until(() => expect(uplink.health()).toMatchObject({ connected: true, problem: undefined }));
});

test('a refused login is retried, and the password is never shown', async () => {
  const broker = await mosquitto();
  const file = join(broker.folder, 'passwords');
  const allow = (password) => execFileSync('mosquitto_passwd', ['-c', '-b', file, 'ps', password]);
  allow('another');
  await broker.restart(`allow_anonymous false\npassword_file ${file}`);
  const journal = memoryJournal();
  journal.append();
  const uplink = await uplinkTo(broker.port, journal, { username: 'ps', password: 'tr0ub4dor' });
  await until(() => expect(uplink.health().problem).toMatch(/login was refused/));
  allow('tr0ub4dor');
  await broker.restart();
  await until(() => expect(journal.cursor).toBe(1));
  expect(journal.logged.join()).not.toContain('tr0ub4dor');
});

test.each(['max_packet_size 1000', 'message_size_limit 1000'])('with %s, nothing blocks the queue', async (limit) => {
  const broker = await mosquitto(limit);
  const office = await broker.subscribe();
  const journal = memoryJournal();
  journal.alarms = upTo(30).map(alarm);
  journal.append(2);
  journal.append(1, { evidence: { blame: ['x'.repeat(3000)] } });
  journal.append(2, { evidence: { blame: [] } });
  await uplinkTo(broker.port, journal);
  await until(() => expect(journal.cursor).toBe(5));
  const lastCopy = (seq) => office.json('events').findLast((event) => event.seq === seq);
  await until(() => expect(lastCopy(3)).toEqual({ id: 'j-3', seq: 3, message: 'The level is high.', shortened: true }));
  await until(() => expect(lastCopy(5)).toHaveProperty('evidence'));
  expect(office.json('status').at(-1)).toMatchObject({ online: true, alarmCount: 30 });
});

test('a broker that hangs up on a large event gets it shortened', async () => {
  const broker = await scriptedBroker((packet, answer, socket) => (packet.length > 1000 ? socket.destroy() : answer()));
  const journal = memoryJournal();
  journal.append(3, { evidence: { blame: ['x'.repeat(3000)] } });
  await uplinkTo(broker.port, journal);
  await until(() => expect(journal.cursor).toBe(3));
  expect(broker.connections).toBe(4);
});

test('no more is unanswered than the Receive Maximum allows', async () => {
  let unanswered = 0;
  let most = 0;
  const answerLater = (_packet, answer) => {
    most = Math.max(most, ++unanswered);
    setTimeout(() => {
      unanswered--;
      answer();
    }, 10);
  };
  const broker = await scriptedBroker(answerLater, { receiveMaximum: 3 });
  const journal = memoryJournal();
  journal.append(60);
  await uplinkTo(broker.port, journal);
  await until(() => expect(journal.cursor).toBe(60));
  expect(most).toBe(3);
});

test('a link that falls silent is dropped, and what it swallowed is sent again', async () => {
  const taken = [];
  let silent = false;
  const broker = await scriptedBroker((packet, answer) => {
    if (silent) return;
    if (packet.topic.endsWith('events')) taken.push(JSON.parse(packet.payload).seq);
    answer();
  });
  const journal = memoryJournal();
  journal.append();
  const uplink = await uplinkTo(broker.port, journal, { timeout: 1000 });
  await until(() => expect(journal.cursor).toBe(1));
  silent = true;
  journal.append(2);
  await until(() => expect(uplink.health().problem).toMatch(/no answer in 1 s/));
  expect(journal.cursor).toBe(1);
  silent = false;
  await until(() => expect(taken).toEqual([1, 2, 3]));
});

test('stopping does not wait for a silent broker', async () => {
  const broker = await scriptedBroker(() => {});
  const uplink = await uplinkTo(broker.port, memoryJournal(), { timeout: 600_000 });
  await until(() => expect(uplink.health().connected).toBe(true));
  await uplink.stop();
  expect(uplink.health().connected).toBe(false);
});
