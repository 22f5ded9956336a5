import { expect, test } from 'vitest';
import { readYaml } from './read-yaml.ts';

const BUSES = `buses:
  plc: { type: modbus-tcp, host: 127.0.0.1 }
  rs485: { type: modbus-rtu, path: /nowhere/tty }
`;
const POINTS = 'points: { p: { table: coil, address: 0 } }';
const withDevice = (device: string) => readYaml(`${BUSES}devices:\n  d: { ${device} }\n`);
const withPoint = (point: string) => withDevice(`bus: plc, points: { p: { ${point} } }`);

test('what is left out gets its default', () => {
  const { config, mistakes } = withPoint('table: Holding, address: 0x10');
  expect(mistakes).toBe('');
  expect(config.buses).toMatchObject([{ port: 502 }, { baud: 9600, parity: 'none', stopBits: 1 }]);
  expect(config.devices).toMatchObject([{ name: 'd', unitId: 1, every: 1000, timeout: 1000, silentAfter: 10_000 }]);
  expect(config.devices[0].points).toMatchObject([{ name: 'p', address: 16, type: 'uint16', order: 'ABCD' }]);
});

test.each([
  ['every: 1m, timeout: 2s', 182_000],
  ['silentAfter: 5m', 300_000],
  ['silentAfter: false', false],
])('a device with "%s" counts as silent after %s', (keys, silentAfter) => {
  expect(withDevice(`bus: plc, ${keys}, ${POINTS}`).config.devices).toMatchObject([{ silentAfter }]);
});

test.each([
  ['int16', '[0x8000, 0xFFFF, -9999]', [-32_768, -1, -9999]],
  ['uint16', '-1', [65_535]],
  ['int32', '[0x80000000]', [-(2 ** 31)]],
  ['int64', '["0xFFFFFFFFFFFFFFFE", 0x8000000000000000]', [-2, 2 ** 63, -(2 ** 63)]],
  ['uint64', '[0xFFFFFFFFFFFFFFFF]', [2 ** 64]],
  ['float32', '[-999.9, .nan, NaN]', [Math.fround(-999.9)]],
  ['float32', '[0x7F7FFFFF]', [2_139_095_040, 3.4028234663852886e38]],
  ['float32', '[0x80000000]', [2 ** 31]],
])('%s sentinels %s become raw values', (type, typed, invalid) => {
  const { config } = withPoint(`table: input, address: 0, type: ${type}, invalid: ${typed}`);
  expect(config.devices[0].points[0].invalid).toEqual(invalid);
});

test.each([
  ['table: coil, address: 0, type: int16', '"type" does not apply'],
  ['table: holding, address: 0, bit: 16', 'between 0 and 15'],
  ['table: holding, address: 0, bit: 1, type: float32', 'cannot be a float32'],
  ['table: holding, address: 0, bit: 1, scale: 2', '"scale" does not apply'],
  ['table: holding, address: 0, invert: true', '"invert" is for bits'],
  ['table: holding, address: 0, order: CDAB', 'but no type'],
  ['table: holding, address: 65535, type: float32', 'runs past the last address'],
  ['table: holding, address: 400001', 'the number on the wire'],
  ['table: holding, address: 0, scale: 0', 'must not be 0'],
  ['table: holding, address: 0, type: int16, invalid: [-3276.8]', 'before scaling'],
  ['table: holding, address: 0, type: int64, invalid: [0xFFFFFFFFFFFFFFFE]', 'in quotes'],
  ['table: holding, address: 0, scal: 2', 'Did you mean "scale"?'],
])('the point { %s } is a mistake', (point, message) => {
  expect(withPoint(point).mistakes).toContain(message);
});

test.each([
  [`bus: rs48, ${POINTS}`, ':5: device "d" uses bus "rs48", which is not defined. Did you mean "rs485"?'],
  [`bus: 7, ${POINTS}`, 'uses bus "7"'],
  [`bus: rs485, unitId: 0, ${POINTS}`, 'broadcast'],
  [`bus: plc, every: 1m, silentAfter: 30s, ${POINTS}`, 'silent between polls'],
  ['bus: plc, points: {}', 'has no points'],
  ['bus: plc, points: []', 'has no points'],
  ['bus: plc', 'has no points'],
])('the device { %s } is a mistake', (device, message) => {
  expect(withDevice(device).mistakes).toContain(message);
});

test('both sections are required', () => {
  expect(readYaml('gateway: {}').mistakes).toMatch(/no bus is defined.*no device is defined/s);
});

test('all mistakes show at once, and the points of a faulty device keep their names', () => {
  const { config, mistakes } = readYaml(`${BUSES}  twin: { type: modbus-rtu, path: /nowhere/../nowhere/tty }
  odd: { type: modbus-tpc }
  url: { type: modbus-tcp, host: "127.0.0.1:502" }
devices:
  d:
    bus: odd
    every: 5
    points:
      a: { table: coils, address: 0 }
      b: { table: coil, address: 1, scale: 2 }
`);
  expect(mistakes.match(/(?<=yaml:)\d+/g)).toEqual(['4', '5', '6', '10', '12', '13']);
  expect(config.pointNames).toEqual(['d.a', 'd.b']);
});

test('an instrument that streams cannot share a line with one that is asked', () => {
  const device = (keys) => `{ bus: line, format: text, ${keys} points: { p: { field: 1 } } }`;
  const text = `buses: { line: { type: serial, path: /nowhere/tty } }
devices: { a: ${device('')}, b: ${device('request: "R\\r",')} }`;
  expect(readYaml(text).mistakes).toContain('device "b" shares its line with "a"');
});
