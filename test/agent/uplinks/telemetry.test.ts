import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Meter } from '../../../agent/uplinks/meter.ts';
import { startUplink } from '../../../agent/uplinks/start.ts';
import { TelemetryDelivery } from '../../../agent/uplinks/telemetry/delivery.ts';
import { DAY } from '../../../foundation/duration.ts';
import { manualClock } from '../../rigs/agent-parts.ts';
import { memoryJournal } from '../../rigs/memory-journal.ts';
import { startMosquitto } from '../../rigs/mosquitto.ts';
import { until } from '../../rigs/picket.ts';
import { startRelay } from '../../rigs/relay.ts';

vi.setConfig({ testTimeout: 40_000 });

function backlog(frames, points) {
  const journal = memoryJournal();
  const values = Object.fromEntries(Array.from({ length: points }, (_, index) => [`p${index}`, index + 0.123456]));
  for (let frame = 0; frame < frames; frame++) journal.readings.add('pump', frame * 1000, values);
  return journal;
}

async function mosquitto(config?) {
  const broker = await startMosquitto(config);
  onTestFinished(() => broker.close());
  return { broker, office: await broker.subscribe() };
}

async function start(port, parts, settings = {}) {
  const base = { name: 'office', type: 'mqtt', host: '127.0.0.1', keepalive: 60_000, timeout: 20_000, batch: 100 };
  const uplink = await startUplink({ ...base, port, telemetry: 'raw', ...settings }, parts);
  onTestFinished(() => uplink.stop());
  return uplink;
}

const valuesIn = (office) => office.json('telemetry').flatMap(({ series }) => Object.values(series[0].values).flat());

test.each(['max_packet_size 700', 'message_size_limit 700'])('with %s, even a larger frame arrives', async (limit) => {
  const { broker, office } = await mosquitto(limit);
  const journal = backlog(20, 100);
  await start(broker.port, journal.parts);
  await until(() => journal.readings.cursor === 20 && valuesIn(office).length >= 2000);
  expect(valuesIn(office)).toHaveLength(2000);
});

test('readings that fill a message do not wait for the batch time, and fewer do', async () => {
  const { broker } = await mosquitto();
  const journal = backlog(5, 100);
  await start(broker.port, journal.parts, { batch: DAY });
  await until(() => journal.readings.cursor === 5);
  const values = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`p${index}`, index + 0.123456]));
  journal.readings.add('pump', 0, values);
  await new Promise((resolve) => setTimeout(resolve, 100));
  expect(journal.readings.cursor).toBe(5);
  for (let frame = 0; frame < 400; frame++) journal.readings.add('pump', frame, values);
  await until(() => journal.readings.cursor === 406);
});

test('denied telemetry waits, and holds up no event', async () => {
  const { broker, office } = await mosquitto();
  const acl = join(broker.folder, 'acl');
  writeFileSync(acl, 'topic read picket/#\ntopic write picket/+/status\ntopic write picket/+/events\n');
  await broker.restart(`acl_file ${acl}`);
  const journal = backlog(50, 10);
  const uplink = await start(broker.port, journal.parts);
  expect(await until(() => uplink.health().telemetry.problem)).toMatch(/refused.*Not authorized/);
  journal.append();
  await until(() => journal.cursor === 1);
  expect(uplink.health().telemetry.backlog).toBe(50);
  await broker.restart('');
  await until(() => valuesIn(office).length >= 500);
});

test('events get through a broker that denies the status and telemetry, and hangs up after each refusal', async () => {
  const { broker } = await mosquitto();
  const acl = join(broker.folder, 'acl');
  writeFileSync(acl, 'topic readwrite picket/+/events\n');
  await broker.restart(`acl_file ${acl}\nmax_queued_messages 0`);
  const journal = backlog(50, 10);
  const uplink = await start(broker.port, journal.parts);
  await until(() => uplink.health().telemetry.problem);
  journal.append(3);
  await until(() => journal.cursor === 3);
  expect(journal.readings.cursor).toBe(0);
});

test('on a slow link, a new event waits behind one small message at most', async () => {
  const { broker, office } = await mosquitto();
  const relay = await startRelay(broker.port);
  relay.bytesPerSecond = 10_000;
  const journal = backlog(5000, 20);
  journal.append(40);
  await start(relay.port, journal.parts);
  await until(() => office.json('telemetry').length >= 2);
  expect(
    office.messages
      .filter(({ topic }) => !topic.endsWith('replies'))
      .findIndex(({ topic }) => topic.endsWith('telemetry')),
  ).toBe(41);
  journal.append();
  await until(() => office.json('events').length === 41);
  // A status may go before the event too, if the last one is over 2 s old.
  const behind = office.messages
    .slice(
      0,
      office.messages.findLastIndex(({ topic }) => topic.endsWith('events')),
    )
    .filter(({ topic }) => topic.endsWith('telemetry'));
  expect(behind.length).toBeLessThanOrEqual(3);
  expect(Math.max(...behind.map(({ text }) => text.length))).toBeLessThan(35_000);
});

test('a spent budget holds back telemetry until the next day, and never an event', async () => {
  const { broker } = await mosquitto();
  const journal = backlog(150, 20);
  const clock = manualClock(0);
  const uplink = await start(broker.port, { ...journal.parts, clock }, { budget: 25_000 });
  expect(await until(() => uplink.health().telemetry.problem)).toMatch(/budget is spent/);
  expect(uplink.health().usage.today).toBeLessThan(28_000);
  journal.append(3);
  await until(() => journal.cursor === 3);
  expect(journal.readings.cursor).toBeLessThan(150);
  clock.moveTo(DAY);
  journal.readings.add('pump', DAY, { p0: 1 });
  await until(() => journal.readings.cursor === 151);
});

test('a broker that hangs up on all telemetry is soon left in peace', async () => {
  const { parts, readings } = backlog(100, 20);
  const meter = new Meter({ name: 'office' }, parts);
  const given = { readings: readings.queue, origin: () => ({}), eventsSent: async () => {}, meter, log: parts.log };
  const delivery = new TelemetryDelivery({ telemetry: 'raw', batch: 100 }, given);
  const channel = vi.fn(async () => {
    delivery.use(channel);
    return { kind: 'hung-up' };
  });
  delivery.use(channel);
  expect(await until(() => delivery.health().problem)).toMatch(/hangs up/);
  await delivery.finish();
  expect(channel.mock.calls.length).toBeLessThan(6);
  expect(readings.cursor).toBe(0);
});
