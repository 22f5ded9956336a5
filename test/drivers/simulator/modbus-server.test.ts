import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { responderOf } from '../../../drivers/simulator/modbus/responder.ts';
import { serveModbusTcp } from '../../../drivers/simulator/modbus/tcp-server.ts';
import { unitOf } from '../../../drivers/simulator/modbus/unit.ts';
import { until } from '../../rigs/picket.ts';

const unit = unitOf([
  { table: 'holding', address: 0, type: 'float32', order: 'CDAB', value: () => 1.5 },
  { table: 'input', address: 7, type: 'int16', value: () => -2 },
  { table: 'discrete', address: 3, value: () => true },
  ...Array.from({ length: 10 }, (_, address) => ({ table: 'coil', address, value: () => address % 3 === 0 })),
]);
const respond = responderOf(new Map([[1, unit]]));

async function serve() {
  const server = await serveModbusTcp(respond);
  onTestFinished(server.close);
  return server.port;
}

test('pymodbus reads all four tables, and gets the standard exceptions', async () => {
  const script = `
import json, sys
from pymodbus.client import ModbusTcpClient
c = ModbusTcpClient('127.0.0.1', port=int(sys.argv[1]), timeout=20)
c.connect()
print(json.dumps([
  c.read_holding_registers(0, count=2, slave=1).registers,
  c.read_input_registers(7, count=1, slave=1).registers,
  [int(bit) for bit in c.read_coils(0, count=10, slave=1).bits[:10]],
  c.read_discrete_inputs(3, count=1, slave=1).bits[0],
  c.write_register(0, 1, slave=1).exception_code,
  c.read_holding_registers(1, count=2, slave=1).exception_code,
]))`;
  const { stdout } = await promisify(execFile)('/usr/bin/python3', ['-c', script, String(await serve())]);
  expect(JSON.parse(stdout)).toEqual([[0, 0x3fc0], [0xfffe], [1, 0, 0, 1, 0, 0, 1, 0, 0, 1], true, 1, 2]);
});

test('a count beyond the limit is an illegal value, and an absent unit is silent', () => {
  expect(respond(1, Buffer.of(3, 0, 0, 0, 126))).toEqual(Buffer.of(0x83, 3));
  expect(respond(2, Buffer.of(3, 0, 0, 0, 1))).toBeUndefined();
});

test('any request gets a reply to its own function', () => {
  const property = fc.property(fc.nat(6), fc.uint8Array({ maxLength: 6 }), (code, data) => {
    expect(respond(1, Buffer.of(code, ...data))[0] & 0x7f).toBe(code);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('requests are answered however the stream splits them, and other protocols are hung up on', async () => {
  const socket = connect(await serve(), '127.0.0.1');
  let heard = '';
  socket.on('data', (bytes) => {
    heard += bytes.toString('hex');
  });
  socket.write(Buffer.from('000100000006010400070001' + '00020000000601', 'hex'));
  await until(() => heard === '000100000005010402fffe');
  socket.write(Buffer.from('0400070001', 'hex'));
  await until(() => heard.length === 44);
  socket.write('GET / HTTP/1.1\r\n');
  await once(socket, 'close');
  expect(heard.slice(22)).toBe('000200000005010402fffe');
});
