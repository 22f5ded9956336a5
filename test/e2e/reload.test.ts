import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { responderOf } from '../../drivers/simulator/modbus/responder.ts';
import { serveModbusTcp } from '../../drivers/simulator/modbus/tcp-server.ts';
import { unitOf } from '../../drivers/simulator/modbus/unit.ts';
import { configFile } from '../rigs/agent-parts.ts';
import { startMosquitto } from '../rigs/mosquitto.ts';
import { parseLines, picket, startPicket, until } from '../rigs/picket.ts';
import { startPtyPair } from '../rigs/pty.ts';
import { startPymodbus } from '../rigs/pymodbus.ts';

const device = (name: string, scale = 1) =>
  `  ${name}: { bus: plc, every: 50ms, timeout: 20s, points: { level: { table: holding, address: 0, scale: ${scale} } } }`;

async function startCountingRelay(target: number) {
  const relay = { port: 0, connections: 0 };
  const server = createServer({ noDelay: true }, (near) => {
    relay.connections++;
    pipeline(near, connect({ port: target, host: '127.0.0.1', noDelay: true }), near, () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  relay.port = (server.address() as AddressInfo).port;
  return relay;
}

async function run(config: string) {
  const agent = startPicket(['run', '-c', config]);
  await until(() => agent.stderr.includes('is running'));
  const status = async () => JSON.parse((await picket(['status', '-c', config, '--json'])).stdout);
  const outcomes = async () => {
    const { stdout } = await picket(['events', '-c', config, '--json']);
    const events = parseLines(stdout);
    return events.filter(({ type }) => type.startsWith('config.'));
  };
  let reloads = 0;
  const reload = async (text = readFileSync(config, 'utf8')) => {
    writeFileSync(config, text);
    agent.kill('SIGHUP');
    const index = reloads++;
    return until(async () => (await outcomes())[index]);
  };
  const values = async () => Object.fromEntries((await status()).points.map(({ point, value }) => [point, value]));
  return { agent, status, reload, values };
}

async function startPlc() {
  const plc = await serveModbusTcp(
    responderOf(new Map([[1, unitOf([{ table: 'holding', address: 0, value: () => 5 }])]])),
  );
  onTestFinished(plc.close);
  const wire = await startCountingRelay(plc.port);
  const head = `gateway: { id: ps-1 }\nbuses:\n  plc: { type: modbus-tcp, host: 127.0.0.1, port: ${wire.port} }\ndevices:`;
  return { wire, head };
}

test('SIGHUP applies what changed, keeps connections and alarms, and refuses a bad file', async () => {
  const { wire, head } = await startPlc();
  const broker = await startMosquitto();
  onTestFinished(() => broker.close());
  const office = await broker.subscribe();
  const link = await startCountingRelay(broker.port);
  const text = (devices: string[], monitor = '') => `${head}
${devices.join('\n')}
monitors:
  high: { kind: limit, inputs: [kept.level], above: 4 }
  ${monitor}
uplinks:
  office: { type: mqtt, url: "mqtt://127.0.0.1:${link.port}" }
`;
  const doomed = 'doomed: { kind: limit, inputs: [old.level], above: 4 }';
  const site = await run(configFile(text([device('kept'), device('edited'), device('old')], doomed)));
  await until(() => office.json('events').filter(({ type }) => type === 'alarm.raised').length === 2);
  const before = await site.status();

  const next = text([device('new'), device('kept'), device('edited', 10)]);
  expect((await site.reload(next)).message).toBe(
    'The config was reloaded: added device new; changed device edited; removed device old, monitor doomed',
  );
  await until(async () => Object.keys(await site.values()).length === 3);
  expect((await site.reload(next.replace('above', 'abuv'))).type).toBe('config.refused');
  expect(await site.reload(next.replace('ps-1', 'ps-2'))).toMatchObject({
    type: 'config.refused',
    message: expect.stringContaining('needs a restart'),
  });

  expect(await site.values()).toEqual({ 'new.level': 5, 'kept.level': 5, 'edited.level': 50 });
  expect((await site.status()).alarms).toEqual(before.alarms.filter(({ monitor }) => monitor === 'high'));
  await until(() =>
    office.json('events').some(({ type, monitor }) => type === 'alarm.cleared' && monitor === 'doomed'),
  );
  expect([wire.connections, link.connections]).toEqual([1, 1]);
  site.agent.kill('SIGTERM');
  expect((await site.agent.exited).code).toBe(0);
});

test('a SIGHUP that comes after the file was read, and before the agent runs, is not lost', async () => {
  const { head } = await startPlc();
  // The public address draws a warning as soon as the file has been read.
  const text = (name) => `${head}\n${device(name)}\nweb: { listen: "0.0.0.0:0" }`;
  const config = configFile(text('old'));
  const agent = startPicket(['run', '-c', config]);
  await until(() => agent.stderr);
  writeFileSync(config, text('new'));
  agent.kill('SIGHUP');
  await until(() => agent.stderr.includes('The config was reloaded'));
  expect(agent.stderr).toContain('added device new; removed device old');
});

test('a model file counts as a change only when it differs', async () => {
  const { head } = await startPlc();
  const config = configFile(
    `${head}\n${device('d')}\nmonitors:\n  shape: { model: level.model, inputs: [d.level] }
  health: { kind: auto, inputs: [d.level], learn: 14d }`,
  );
  const train = async (period: number) => {
    const rows = Array.from(
      { length: 1500 },
      (_, at) => `${new Date(1.7e12 + at * 1000).toISOString()},${Math.sin(at / period)}`,
    );
    writeFileSync(join(dirname(config), 'level.csv'), `time,level\n${rows.join('\n')}\n`);
    const args = ['train', 'level.csv', '--kind', 'sensor-check', '--out', `${period}.model`];
    expect(await picket(args, { cwd: dirname(config) })).toMatchObject({ code: 0 });
    writeFileSync(join(dirname(config), 'level.model'), readFileSync(join(dirname(config), `${period}.model`)));
  };
  await train(7);
  const site = await run(config);
  expect((await site.reload()).message).toContain('nothing has changed');
  await train(11);
  expect((await site.reload()).message).toBe('The config was reloaded: changed monitor shape');
});

test('a renamed bus takes over its serial port without a failed poll', async () => {
  const cable = await startPtyPair();
  await startPymodbus([{ table: 'holding', address: 0, value: 5 }], { path: cable.instrument });
  const text = `gateway: { id: ps-1 }\nbuses:\n  plc: { type: modbus-rtu, path: ${cable.gateway} }\ndevices:\n${device('d')}`;
  const site = await run(configFile(text));
  await until(async () => (await site.values())['d.level'] === 5);
  await site.reload(text.replaceAll('plc', 'rs485'));
  await until(async () => (await site.values())['d.level'] === 5);
  expect((await site.status()).devices[0].failed).toBe(0);
});
