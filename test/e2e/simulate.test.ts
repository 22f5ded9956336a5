import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { LINKS, usesTty } from '../../drivers/simulator/modbus/links.ts';
import { picket, scratchFolder, startPicket, startProgram, until } from '../rigs/picket.ts';
import { startPtyPair } from '../rigs/pty.ts';

const PYMODBUS = `
import json, struct, sys
from pymodbus.client import ModbusSerialClient, ModbusTcpClient
from pymodbus.transaction import ModbusAsciiFramer, ModbusRtuFramer, ModbusSocketFramer
bus = json.loads(sys.argv[1])
framer = {'modbus-tcp': ModbusSocketFramer, 'modbus-ascii': ModbusAsciiFramer}.get(bus['type'], ModbusRtuFramer)
if 'path' in bus:
    c = ModbusSerialClient(bus['path'], framer=framer, baudrate=bus['baud'], timeout=5, strict=False)
else:
    c = ModbusTcpClient(bus['host'], port=bus['port'], framer=framer, timeout=5)
c.connect()
print(json.dumps({
  'level': struct.unpack('>f', struct.pack('>HH', *c.read_input_registers(0, count=2, slave=3).registers))[0],
  'drive': c.read_holding_registers(0, count=3, slave=1).registers,
  'hole': c.read_holding_registers(2, count=2, slave=2).exception_code,
  'write': c.write_registers(0, [1, 2], slave=1).exception_code,
}))`;

const placeFor = (link) => (usesTty(link) ? ['--tty', 'bus'] : ['--listen', '127.0.0.1:0']);

async function startSimulator(args) {
  const cwd = scratchFolder();
  const simulator = startPicket(['simulate', ...args], { cwd });
  await until(() => simulator.stderr.includes('Serving') && simulator.stdout);
  writeFileSync(join(cwd, 'sim.yaml'), simulator.stdout);
  return { simulator, cwd, bus: parse(simulator.stdout).buses.plc };
}

async function expectPymodbusToRead(bus) {
  const { stdout, stderr } = await startProgram('/usr/bin/python3', ['-c', PYMODBUS, JSON.stringify(bus)]).exited;
  expect(stdout, stderr).not.toBe('');
  expect(JSON.parse(stdout)).toEqual({ level: expect.closeTo(1.4, 1), drive: [0, 0, 0], hole: 2, write: 1 });
}

test.each(LINKS)('pymodbus reads the site over %s, and SIGTERM stops it cleanly', async (link) => {
  const { simulator, cwd, bus } = await startSimulator(['--link', link, ...placeFor(link)]);
  await expectPymodbusToRead(bus);
  simulator.kill('SIGTERM');
  expect(await simulator.exited).toMatchObject({ code: 0, stderr: expect.stringContaining('Heard 4 requests') });
  expect(existsSync(join(cwd, 'bus'))).toBe(false);
});

test.each(LINKS)("the printed config polls over %s, and raises the plant's fault", async (link) => {
  const { cwd } = await startSimulator([
    '--link',
    link,
    ...placeFor(link),
    '--speed',
    '20',
    '--fault',
    'pump1-tripped',
  ]);
  expect(await picket(['check', '-c', 'sim.yaml'], { cwd })).toMatchObject({ code: 0 });
  startPicket(['run', '-c', 'sim.yaml'], { cwd });
  const events = async () => (await picket(['events', '-c', 'sim.yaml'], { cwd })).stdout;
  await until(async () => (await events()).includes('pump1-trip'));
});

test('it serves on a tty that exists, and fails when that is unplugged', async () => {
  const { gateway, instrument, unplug } = await startPtyPair();
  const { simulator, bus } = await startSimulator(['--tty', instrument, '--gateway-tty', gateway]);
  await expectPymodbusToRead(bus);
  await unplug();
  expect(await simulator.exited).toMatchObject({ code: 1, stderr: expect.stringContaining(`lost ${instrument}`) });
});

test('a vanishing pty goes and returns', async () => {
  const { bus } = await startSimulator(['--tty', 'bus', '--fault', 'vanishing-tty:1s=1@1']);
  writeFileSync(bus.path, Buffer.from('010300000002c40b', 'hex'), { flag: 'r+' });
  await until(() => !existsSync(bus.path));
  expect(await until(() => existsSync(bus.path))).toBe(true);
});

test('a port that is taken is reported, with no config', async () => {
  const { bus } = await startSimulator(['--listen', '0']);
  expect(bus.host).toBe('127.0.0.1');
  const outcome = await picket(['simulate', '--listen', String(bus.port)]);
  expect(outcome).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('another program listens') });
});

test.each([
  [['--link', 'modbus-rtu'], 'Give --tty PATH'],
  [['--tty', '.'], 'is not a serial port'],
  [['--listen', '0', '--fault', 'dead-unit@9'], 'Its units are 1, 2, 3'],
])('%j is refused with its cause', async (args, message) => {
  const outcome = await picket(['simulate', ...args]);
  expect(outcome).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test('--list-faults names the faults of the bus and of the plant', async () => {
  expect((await picket(['simulate', '--list-faults'])).stdout).toMatch(/late-reply +1.5 s +0.1 +all.*radar-frozen/s);
});
