import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { connectAsync } from 'mqtt';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sendRelease } from '../../../../agent/fleet/rollout/send.ts';
import { decode, encode } from '../../../../agent/updates/transport/messages.ts';
import { Reception } from '../../../../agent/updates/transport/reception.ts';
import { startUplink } from '../../../../agent/uplinks/start.ts';
import { memoryJournal } from '../../../rigs/memory-journal.ts';
import { startMosquitto } from '../../../rigs/mosquitto.ts';
import { until } from '../../../rigs/picket.ts';
import { startRelay } from '../../../rigs/relay.ts';
import { damaged, makeReceiver, makeRelease, saved } from './plain-staging.ts';

vi.mock('../../../../agent/updates/staging.ts', () => import('./plain-staging.ts'));
vi.setConfig({ testTimeout: 40_000 });

const ID = '0123456789abcdef';

async function gateway(brokerConfig = '', protocol = '5') {
  const broker = await startMosquitto(brokerConfig);
  onTestFinished(() => broker.close());
  const relay = await startRelay(broker.port);
  const updates = makeReceiver();
  const journal = memoryJournal();
  async function start() {
    const config = { name: 'office', type: 'mqtt', host: '127.0.0.1', keepalive: 60_000, timeout: 20_000, protocol };
    const uplink = await startUplink({ ...config, port: relay.port }, { ...journal.parts, updates });
    onTestFinished(() => uplink.stop());
    await until(() => uplink.health().connected);
    return uplink;
  }
  const send = (release, options = {}) =>
    sendRelease(saved(release), { url: broker.url, gateway: 'ps-1', say() {}, ...options });
  return { broker, relay, updates, journal, start, send, uplink: await start() };
}

test.each(['5', '3.1.1'])('480 KB cost under 500 KB with MQTT %s', async (protocol) => {
  const { relay, updates, send } = await gateway('', protocol);
  await send(makeRelease(480_000));
  expect([updates.site.staged, updates.stored()]).toEqual([['1.0.0'], []]);
  expect(relay.bytes).toBeLessThan(490_000);
});

test('the sender learns why a release is refused, and nothing of it stays', async () => {
  const { relay, updates, send } = await gateway();
  await expect(send(randomBytes(480_000))).rejects.toThrow(/not signed/);
  expect(relay.bytes).toBeLessThan(20_000);
  const release = makeRelease(50_000);
  await expect(send(release.subarray(0, 40_000))).rejects.toThrow(/40000 bytes/);
  await expect(send(damaged(release))).rejects.toThrow(/damaged/);
  await expect(send(Buffer.alloc(0))).rejects.toThrow(/not signed/);
  expect([updates.reports.length, updates.stored()]).toEqual([4, []]);
  await expect(send(release, { gateway: 'ps-2', timeout: 300 })).rejects.toThrow(/Check its id/);
});

test('a transfer lets events pass, and resumes after the gateway and the broker restart', async () => {
  const { broker, relay, updates, journal, uplink, start, send } = await gateway();
  relay.bytesPerSecond = 200_000;
  const sent = send(makeRelease(600_000));
  await until(() => updates.stored()[0] > 100_000);
  journal.append(5);
  await until(() => journal.cursor === 5);
  expect(updates.site.staged).toEqual([]);
  await uplink.stop();
  await broker.restart();
  relay.bytesPerSecond = Infinity;
  await start();
  await sent;
  expect(relay.bytes).toBeLessThan(680_000);
});

test("chunks shrink to a broker's limit", async () => {
  const { updates, send } = await gateway('max_packet_size 5000');
  await send(makeRelease(50_000));
  expect(updates.site.staged).toEqual(['1.0.0']);
});

test.each(['5', '3.1.1'])('a huge retained command does not stop events with MQTT %s', async (protocol) => {
  const { broker, journal, uplink, start } = await gateway('', protocol);
  await uplink.stop();
  const client = await connectAsync(broker.url);
  await client.publishAsync('picket/ps-1/commands', randomBytes(5_000_000), { qos: 1, retain: true });
  await client.endAsync();
  const again = await start();
  for (let count = 1; count <= 20; count++) {
    journal.append();
    await until(() => journal.cursor === count);
  }
  expect(again.health().usage.received).toBeLessThan(1_000_000);
});

test('noise, repeats and restarts between chunks never change the release or its verdict', async () => {
  const noise = fc.oneof(
    fc.constantFrom('restart', 'repeat'),
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    fc
      .tuple(fc.constantFrom('offer', 'chunk', 'want'), fc.nat(20), fc.string())
      .map(([kind, number, body]) => encode(kind, 'f'.repeat(16), number, body)),
  );
  const property = fc.asyncProperty(fc.integer({ min: 200, max: 150_000 }), fc.array(noise), async (size, steps) => {
    const release = makeRelease(size);
    const receiver = makeReceiver();
    const replies = [];
    const restart = () => new Reception(receiver, 'mqtt', (payload) => replies.push(decode(payload)));
    let reception = restart();
    function offer() {
      reception.receive(encode('offer', ID, size, 'run'));
      return replies.at(-1);
    }
    for (let reply = offer(); reply.kind === 'want'; reply = offer()) {
      const chunk = encode('chunk', ID, reply.number, release.subarray(reply.number).subarray(0, Number(reply.body)));
      const step = steps.pop();
      if (step === 'restart') reception = restart();
      else if (step) reception.receive(step === 'repeat' ? chunk : step);
      reception.receive(chunk);
      await reception.settled();
    }
    reception = restart();
    expect([offer().kind, receiver.site.staged, receiver.stored()]).toEqual(['staged', ['1.0.0'], []]);
  });
  await fc.assert(property, { seed: 8, numRuns: 60 });
});
