import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { overloads } from '../../../agent/commissioning/bus-load.ts';
import { interpret } from '../../../agent/commissioning/interpretations.ts';
import { parseUnits, planScan } from '../../../agent/commissioning/scan-plan.ts';
import { listSerialPorts } from '../../../agent/commissioning/serial-ports.ts';
import { busOf, placeOf } from '../../../agent/commissioning/target.ts';
import { loadConfig } from '../../../agent/config/config.ts';
import { BYTE_ORDERS, encodeValue } from '../../../drivers/modbus/value-codec.ts';
import { InputError } from '../../../foundation/errors.ts';
import { scratchFolder } from '../../rigs/picket.ts';

test('the advice for an overloaded bus makes it fit', () => {
  const file = join(scratchFolder(), 'picket.yaml');
  const overloadOf = (baud: number, intervals: string[]) => {
    const devices = intervals.map((every, at) => [
      `d${at}`,
      { bus: 'b', unitId: at + 1, every, points: { x: { register: 40001 } } },
    ]);
    const buses = { b: { type: 'modbus-rtu', path: 'tty', baud } };
    writeFileSync(file, JSON.stringify({ gateway: { id: 'g' }, buses, devices: Object.fromEntries(devices) }));
    return overloads(loadConfig(file).polling)[0];
  };
  const schedules = fc.array(fc.integer({ min: 5, max: 150 }), { minLength: 1, maxLength: 8 });
  fc.assert(
    fc.property(schedules, (schedule) => {
      const intervals = schedule.map((every) => `${every}ms`);
      const message = overloadOf(9600, intervals);
      fc.pre(message !== undefined);
      const [, device, whom, every, baud] =
        /"d(\d)".*Give (it|each).*?every: (\w+)(?:.*baud: (\d+))?/.exec(message) ?? [];
      const slowed = intervals.map((old, at) => (whom === 'each' || at === Number(device) ? every : old));
      expect(overloadOf(9600, slowed)).toBeUndefined();
      if (baud) expect(overloadOf(Number(baud), intervals)).toBeUndefined();
    }),
    { seed: 1, numRuns: 30 },
  );
});

test.each(BYTE_ORDERS)('a float sent as %s is the likeliest reading', (order) => {
  const likeliest = interpret(encodeValue(4.31, 'float32', order)).find(({ plausible }) => plausible);
  expect(likeliest).toMatchObject({ type: 'float32', order });
});

test("the display's value gives the type and scale", () => {
  expect(interpret(encodeValue(-123, 'int16', 'ABCD'), -12.3).filter(({ plausible }) => plausible)).toMatchObject([
    { type: 'int16', scale: 0.1 },
  ]);
});

test('a scan starts with the likeliest settings and ids', () => {
  const { settings, unitIds } = planScan({ port: 'tty' });
  expect(settings[0].bus).toMatchObject({ baud: 9600, parity: 'none' });
  expect(unitIds.slice(0, 3)).toEqual([1, 246, 247]);
  expect(unitIds).toHaveLength(247);
  expect(parseUnits('3-5, 4,246', 1)).toEqual([3, 4, 5, 246]);
});

test.each([
  ['plc:1502', 'plc', 1502],
  ['[::1]:1502', '::1', 1502],
  ['::1', '::1', 502],
])('%s names a host and a port', (typed, host, port) => {
  expect(busOf({ host: typed })).toMatchObject({ host, port });
});

test.each([
  [/--units/, () => parseUnits('0-300', 1)],
  [/--baud/, () => busOf({ port: 'tty', baud: 'fast' })],
  [/--baud does not apply/, () => busOf({ host: 'plc', baud: '9600' })],
  [/HOST:502/, () => busOf({ host: 'plc', port: '502' })],
  [/register/, () => placeOf({ register: '101' })],
])('a bad option is named: %s', (message, parse) => {
  expect(parse).toThrow(InputError);
  expect(parse).toThrow(message);
});

test('ports are listed with their stable names, without consoles or absent UARTs', () => {
  const root = scratchFolder();
  mkdirSync(join(root, 'dev/serial/by-id'), { recursive: true });
  for (const name of ['tty1', 'ttyS0', 'ttyS1', 'ttyUSB0']) {
    mkdirSync(join(root, 'sys/class/tty', name, name === 'tty1' ? '' : 'device'), { recursive: true });
    writeFileSync(join(root, 'dev', name), '');
  }
  writeFileSync(join(root, 'sys/class/tty/ttyS1/type'), '0\n');
  const stablePath = join(root, 'dev/serial/by-id/usb-FTDI');
  symlinkSync('../../ttyUSB0', stablePath);
  expect(listSerialPorts(root)).toEqual([
    { path: join(root, 'dev/ttyUSB0'), stablePath },
    { path: join(root, 'dev/ttyS0') },
  ]);
});
