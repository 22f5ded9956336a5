import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { YamlSource } from '../../../agent/config/yaml-source.ts';
import { readModbusServer } from '../../../agent/modbus-server/section.ts';
import { startModbusServer } from '../../../agent/modbus-server/server.ts';
import { PointCatalog } from '../../../agent/polling/point-catalog.ts';
import { configFile, quietLog } from '../../rigs/agent-parts.ts';
import { freePort, until } from '../../rigs/picket.ts';
import { askPymodbus } from './pymodbus-client.ts';

function read(modbusServer) {
  const source = new YamlSource(configFile(JSON.stringify({ modbusServer })));
  const catalog = new PointCatalog();
  catalog.declare(['radar.level', 'radar.echo']);
  const config = readModbusServer(source, { monitors: ['high', 'new'], devices: ['radar'], catalog });
  source.finish({});
  return config;
}

async function serve(settings = {}, given = undefined) {
  const port = given ?? (await freePort());
  const config = read({ listen: `127.0.0.1:${port}`, registers: [{ address: 0, heartbeat: true }], ...settings });
  const server = await startModbusServer(config, {
    standing: () =>
      new Map([
        ['high', { priority: 'medium' }],
        ['silent:radar', { priority: 'high' }],
      ]),
    monitors: () => [{ name: 'high', score: 1.5 }, { name: 'new' }],
    latest: () => [
      { point: 'radar.level', value: -4.31 },
      { point: 'radar.echo', value: null },
    ],
    polls: () => 65_536 + 7,
    log: quietLog,
  });
  onTestFinished(server.stop);
  return { ...server, port };
}

async function client(port) {
  const socket = connect(port, '127.0.0.1')
    .on('error', () => {})
    .resume();
  onTestFinished(() => socket.destroy());
  await once(socket, 'connect');
  return socket;
}
async function heartbeat(socket) {
  socket.write(Buffer.from('000100000006010300000001', 'hex'));
  return (await once(socket, 'data'))[0].readUInt16BE(9);
}

test('pymodbus reads what is pinned, never 0 for what is missing, and cannot write', async () => {
  const { port } = await serve({
    order: 'cdab',
    bits: [{ alarm: 'high' }, { alarm: 'new' }, { silent: 'radar' }, { priority: 'low' }, { priority: 'critical' }].map(
      (bit, address) => ({ ...bit, address }),
    ),
    registers: [
      { address: 0, heartbeat: true },
      { address: 1, score: 'high' },
      { address: 3, score: 'new' },
      { address: 5, point: 'radar.level', type: 'int16', multiply: 100 },
      { address: 6, point: 'radar.level', type: 'uint16' },
      { address: 7, point: 'radar.echo', type: 'int16' },
      { address: 8, alarm: 'high' },
    ],
  });
  const [coils, discrete, holding, input, exceptions] = await askPymodbus(
    port,
    `[
    c.read_coils(0, count=5, slave=1).bits[:5], c.read_discrete_inputs(0, count=5, slave=255).bits[:5],
    c.read_holding_registers(0, count=9, slave=1).registers, c.read_input_registers(0, count=9, slave=7).registers,
    [r.exception_code for r in [c.write_coil(0, False, slave=1), c.write_coils(0, [False], slave=1),
      c.write_register(0, 1, slave=1), c.write_registers(0, [1], slave=1), c.read_holding_registers(8, count=2, slave=1)]]]`,
  );
  expect(coils).toEqual([true, false, true, true, false]);
  expect(holding).toEqual([7, 0, 0x3fc0, 0, 0x7fc0, 65_536 - 431, 0xffff, 0x8000, 1]);
  expect([discrete, input]).toEqual([coils, holding]);
  expect(exceptions).toEqual([1, 1, 1, 1, 2]);
});

test('garbage and surplus clients are dropped, and the one that polls stays', async () => {
  const { port } = await serve({ maxConnections: 2 });
  const plc = await client(port);
  await heartbeat(plc);
  const mute = await client(port);
  const browser = await client(port);
  browser.write('GET / HTTP/1.1\r\n\r\n');
  await until(() => mute.closed && browser.closed);
  expect(await heartbeat(plc)).toBe(7);
});

test('an idle connection is closed', async () => {
  const socket = await client((await serve({ idleTimeout: '100ms' })).port);
  expect(await until(() => socket.closed)).toBe(true);
});

test('a taken port is reported, and served once it is free', async () => {
  const first = await serve();
  const second = await serve({}, first.port);
  expect(second.problem()).toContain('another program');
  await first.stop();
  await until(() => !second.problem());
  expect(await heartbeat(await client(first.port))).toBe(7);
});

test('the server is off by default', () => {
  expect(read(undefined)).toBeUndefined();
});

test.each([
  [{ listen: '502' }, '192.168.1.20:502'],
  [
    {
      registers: [
        { address: 0, score: 'high' },
        { address: 1, heartbeat: true },
      ],
    },
    'overlaps the value at 0',
  ],
  [{ registers: [{ address: 65_535, score: 'high' }] }, 'past the last'],
  [{ registers: [{ address: 0, point: 'radar.levle' }] }, 'Did you mean "radar.level"'],
  [{ bits: [{ address: 0, alarm: 'high', silent: 'radar' }] }, 'exactly one'],
  [{}, 'nothing to serve'],
])('%j is a mistake', (settings, advice) => {
  expect(() => read({ listen: '127.0.0.1:502', ...settings })).toThrow(advice);
});
