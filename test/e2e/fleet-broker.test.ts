import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { connectAsync } from 'mqtt';
import { expect, onTestFinished, test } from 'vitest';
import { startReceiver } from '../agent/uplinks/webhook-receiver.ts';
import { levelSite } from '../rigs/level-site.ts';
import { makeCertificate } from '../rigs/mosquitto.ts';
import { freePort, picket, scratchFolder, startPicket, startProgram, until } from '../rigs/picket.ts';
import { startRelay } from '../rigs/relay.ts';

/** Runs examples/broker, moved to a scratch folder and loopback ports. */
async function exampleBroker() {
  const folder = scratchFolder();
  cpSync(join(import.meta.dirname, '../../examples/broker'), folder, { recursive: true });
  makeCertificate(folder, 'ca');
  makeCertificate(folder, 'broker', 'ca');
  for (const [file, logins] of Object.entries({
    gateways: ['ps-1', 'ps-2'],
    office: ['office', 'watch', 'dashboard'],
  })) {
    const path = join(folder, `${file}.passwords`);
    writeFileSync(path, logins.map((login) => `${login}:pw-${login}\n`).join(''), { mode: 0o600 });
    execFileSync('mosquitto_passwd', ['-U', path]);
  }
  const ports = { 8883: await freePort(), 8884: await freePort() };
  const config = join(folder, 'mosquitto.conf');
  const moved = readFileSync(config, 'utf8')
    .replace(/\/etc\/mosquitto\/picket|\/var\/lib\/mosquitto/g, folder)
    .replace(/^listener (\d+)/gm, (_, port) => `listener ${ports[port]} 127.0.0.1`);
  writeFileSync(config, `${moved}user ${userInfo().username}\n`);
  async function start() {
    const broker = startProgram('mosquitto', ['-c', config], { env: { PATH: `${process.env.PATH}:/usr/sbin` } });
    await until(() => /version \S+ running/.test(broker.stderr));
    return broker;
  }
  let running = await start();
  const ca = join(folder, 'ca.crt');
  const urlOf = (login: string) => `mqtts://localhost:${ports[login.startsWith('ps-') ? 8883 : 8884]}`;
  return {
    folder,
    ca,
    urlOf,
    gatewayPort: ports[8883],
    /** Starts a `fleet` command under that login. */
    as: (login: string, ...args: string[]) =>
      startPicket(['fleet', ...args], {
        env: { PICKET_URL: urlOf(login), PICKET_CA: ca, PICKET_USERNAME: login, PICKET_PASSWORD: `pw-${login}` },
      }),
    reload: () => running.kill('SIGHUP'),
    async restart() {
      running.kill('SIGTERM');
      await running.exited;
      running = await start();
    },
    async connect(username: string, options = {}, url = urlOf(username)) {
      const login = { username, password: `pw-${username}`, ca: readFileSync(ca) };
      const client = await connectAsync(url, { protocolVersion: 5, reconnectPeriod: 0, ...login, ...options });
      onTestFinished(() => void client.end(true));
      return client;
    },
  };
}

test('each login reads and writes its own topics, and no others', async () => {
  const broker = await exampleBroker();
  const leaves = ['events', 'telemetry', 'status', 'replies', 'commands', 'commands/r/0'];
  const of = (site: string, names = leaves) => names.map((leaf) => `picket/${site}/${leaf}`);
  const ofBoth = (...names: string[]) => [...of('ps-1', names), ...of('ps-2', names)];
  const topics = [...ofBoth(...leaves), 'picket-releases/r/0'];
  const [office, gateway] = [await broker.connect('office'), await broker.connect('ps-2')];
  for (const topic of topics) await office.publishAsync(topic, 'x', { qos: 1, retain: true });
  await gateway.publishAsync('picket/ps-2/status', 'x', { qos: 1, retain: true });
  await broker.restart();

  async function rightsOf(login: string) {
    const client = await broker.connect(login);
    const rights = { reads: new Set(), writes: new Set() };
    client.on('message', (topic) => rights.reads.add(topic));
    await client.subscribeAsync('#');
    // The answers come behind the retained messages.
    for (const topic of topics) {
      await client.publishAsync(topic, 'y', { qos: 1 }).then(
        () => rights.writes.add(topic),
        (error) => expect(error.message).toMatch(/not authorized/i),
      );
    }
    return rights;
  }
  const rights = (reads: string[], writes: string[]) => ({ reads: new Set(reads), writes: new Set(writes) });
  expect(await rightsOf('ps-1')).toEqual(
    rights([...of('ps-1', leaves.slice(4)), 'picket-releases/r/0'], of('ps-1', leaves.slice(0, 4))),
  );
  expect(await rightsOf('dashboard')).toEqual(rights(ofBoth('events', 'telemetry', 'status'), []));
  expect(await rightsOf('watch')).toEqual(rights(ofBoth('events', 'status', 'replies'), ofBoth('commands')));
  expect(await rightsOf('office')).toEqual(rights(topics, topics));

  await expect(broker.connect('ps-1', { password: 'wrong' })).rejects.toThrow(/not authorized/i);
  await expect(broker.connect('ps-1', { username: undefined, password: undefined })).rejects.toThrow(/not authorized/i);
  await expect(broker.connect('ps-1', {}, broker.urlOf('office'))).rejects.toThrow(/not authorized/i);
  const second = await broker.connect('ps-2', { clientId: 'ps-2' });
  await broker.connect('ps-1', { clientId: 'ps-2' });
  await second.publishAsync('picket/ps-2/events', 'still connected', { qos: 1 });
});

test('a reload takes up a new login, under the same rules', async () => {
  const broker = await exampleBroker();
  execFileSync('mosquitto_passwd', ['-b', join(broker.folder, 'gateways.passwords'), 'ps-3', 'pw-ps-3']);
  broker.reload();
  const gateway = await until(() => broker.connect('ps-3').catch(() => undefined));
  await gateway.publishAsync('picket/ps-3/events', 'x', { qos: 1 });
  await expect(gateway.publishAsync('picket/ps-1/events', 'x', { qos: 1 })).rejects.toThrow(/not authorized/i);
  await expect(broker.connect('ps-3', { password: 'wrong' })).rejects.toThrow(/not authorized/i);
});

test("a dashboard's queue outlasts a restart of the broker, and holds more than Mosquitto's default", async () => {
  const broker = await exampleBroker();
  const lasting = { clientId: 'database', clean: false, properties: { sessionExpiryInterval: 3600 } };
  const dashboard = await broker.connect('dashboard', lasting);
  await dashboard.subscribeAsync('picket/+/events', { qos: 1 });
  await dashboard.endAsync();
  for (let half = 0; half < 2; half++) {
    const gateway = await broker.connect('ps-1');
    for (let count = 0; count < 600; count++) await gateway.publishAsync('picket/ps-1/events', 'x', { qos: 1 });
    await broker.restart();
  }
  let received = 0;
  const customHandleAcks = (_topic, _payload, _packet, done) => {
    received++;
    done(0);
  };
  await broker.connect('dashboard', { ...lasting, customHandleAcks });
  await until(() => received >= 1200);
  expect(received).toBe(1200);
});

test('status, watch, an order and a push all work under these rules', async () => {
  const broker = await exampleBroker();
  const file = (name: string) => join(broker.folder, name);
  await picket(['release', 'keygen', '--out', file('release')]);
  const config = await levelSite(
    () => 5,
    `uplinks:
  office: { type: mqtt, url: "${broker.urlOf('ps-1')}", ca: ${broker.ca}, username: ps-1, password: pw-ps-1 }
updates: { trustedKeys: [${file('release.pub')}], trial: 1s }`,
  );
  const { as } = broker;
  const succeeds = async (...args: string[]) => {
    const outcome = await as('office', ...args).exited;
    expect(outcome.code, outcome.stdout + outcome.stderr).toBe(0);
  };
  const receiver = await startReceiver();
  const witness = await broker.connect('dashboard');
  let status = '';
  witness.on('message', (_topic, payload) => {
    status = String(payload);
  });
  await witness.subscribeAsync('picket/ps-1/status');
  as('watch', 'watch', '--webhook', receiver.url, '--state', file('watch'));
  startPicket(['run', '-c', config]);
  await until(() => receiver.taken.join().includes('alarm.raised') && status.includes('high-level'));
  expect((await as('dashboard', 'status', '--json').exited).stdout).toContain('high-level');
  await succeeds('ack', 'ps-1', 'high-level', '--key', file('release.key'));
  await until(() => receiver.taken.join().includes('alarm.acknowledged'));

  writeFileSync(file('next.yaml'), readFileSync(config, 'utf8').replace('above: 4', 'above: 6'));
  const signing = ['--key', file('release.key'), '--version', '1.0.0', '--out', file('next.release')];
  await picket(['release', 'pack', '--config', file('next.yaml'), ...signing]);
  await succeeds('push', file('next.release'));
  await until(() => receiver.taken.join().includes('alarm.cleared'));
});

test('an offline site catches up over a slow link that is cut twice, and its alarm does not wait for that', async () => {
  const broker = await exampleBroker();
  const file = (name: string) => join(broker.folder, name);
  await picket(['release', 'keygen', '--out', file('release')]);
  const relay = await startRelay(broker.gatewayPort);
  let level = 1;
  const login = `ca: ${broker.ca}, username: ps-1, password: pw-ps-1`;
  const config = await levelSite(
    () => level,
    `uplinks:
  office: { type: mqtt, url: "mqtts://localhost:${relay.port}", ${login} }
updates: { trustedKeys: [${file('release.pub')}], trial: 1s }`,
  );
  const office = await broker.connect('office');
  const heard = [];
  office.on('message', (_topic, payload) => heard.push(JSON.parse(String(payload))));
  await office.subscribeAsync(['picket/ps-1/status', 'picket/ps-1/events'], { qos: 1 });
  const first = startPicket(['run', '-c', config]);
  await until(() => heard.some(({ online }) => online));
  first.kill('SIGTERM');
  await until(() => heard.some(({ online }) => online === false));
  await first.exited;

  const padding = `# ${randomBytes(200_000).toString('base64')}\n`;
  writeFileSync(file('next.yaml'), readFileSync(config, 'utf8') + padding);
  const signing = ['--key', file('release.key'), '--version', '1.0.0', '--out', file('next.release')];
  await picket(['release', 'pack', '--config', file('next.yaml'), ...signing]);
  expect((await broker.as('office', 'push', file('next.release')).exited).stdout).toContain('Will catch up');

  const before = relay.bytes;
  const hasHeard = (type: string) => heard.some((event) => event.type === type);
  relay.bytesPerSecond = 20_000;
  startPicket(['run', '-c', config]);
  await until(() => relay.bytes - before > 30_000);
  level = 5;
  await until(() => hasHeard('alarm.raised'));
  expect(hasHeard('update.started')).toBe(false);
  for (const bytes of [70_000, 140_000]) {
    relay.bytesPerSecond = 200_000;
    await until(() => relay.bytes - before > bytes);
    relay.cut();
  }
  await until(() => hasHeard('update.confirmed'));
});
