import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { points, quality, served, values } from '../drivers/modbus/every-type.ts';
import { parseLines, picket, scratchFolder, startPicket, until } from '../rigs/picket.ts';
import { startPtyPair } from '../rigs/pty.ts';
import { startPymodbus } from '../rigs/pymodbus.ts';

async function expectServedValues(bus: object) {
  const config = join(scratchFolder(), 'picket.yaml');
  const devices = { meter: { bus: 'field', unitId: 1, every: '200ms', timeout: '10s', points } };
  writeFileSync(config, stringify({ gateway: { id: 'test', dataDir: 'data' }, buses: { field: bus }, devices }));
  const exported = async () => {
    const { stdout } = await picket(['export', '-c', config, '--format', 'jsonl']);
    return parseLines(stdout);
  };

  const agent = startPicket(['run', '-c', config]);
  await until(async () => (await exported()).length >= 3);
  agent.kill('SIGTERM');
  expect(await agent.exited).toMatchObject({ code: 0 });

  for (const frame of await exported()) {
    expect(frame).toEqual({ time: expect.any(String), device: 'meter', values, quality });
  }
}

test('every table, type and byte order is exported as pymodbus serves it over TCP', async () => {
  const { port } = await startPymodbus(served);
  await expectServedValues({ type: 'modbus-tcp', host: '127.0.0.1', port });
});

test('every table, type and byte order is exported as pymodbus serves it over a pty', async () => {
  const cable = await startPtyPair();
  await startPymodbus(served, { path: cable.instrument });
  await expectServedValues({ type: 'modbus-rtu', path: cable.gateway, baud: 9600, parity: 'none' });
});

test('every table, type and byte order is exported as pymodbus serves it in ASCII', async () => {
  const cable = await startPtyPair();
  await startPymodbus(served, { path: cable.instrument, framing: 'ascii' });
  await expectServedValues({ type: 'modbus-ascii', path: cable.gateway, dataBits: 7, parity: 'even' });
});

test('every table, type and byte order is exported as pymodbus serves it in RTU over TCP', async () => {
  const { port } = await startPymodbus(served, { framing: 'rtu' });
  await expectServedValues({ type: 'modbus-rtu-over-tcp', host: '127.0.0.1', port });
});
