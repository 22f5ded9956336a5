import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { YamlSource } from '../../../agent/config/yaml-source.ts';
import { readPolling } from '../../../agent/polling/section.ts';
import { scratchFolder } from '../../rigs/picket.ts';

const PROFILE = `device:
  unitId: 7
  timeout: 2s
  points:
    status: { register: 00003 }
    level: { register: 30001, type: float32, unit: m, validIf: { point: status, is: 1 } }
    temp: { table: holding, address: 4, type: int16, scale: 0.1 }
`;

function load(device: string, profile = PROFILE) {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'mine.yaml'), profile);
  const buses = 'buses: { plc: { type: modbus-tcp, host: 127.0.0.1 } }';
  writeFileSync(join(folder, 'picket.yaml'), `${buses}\ndevices:\n  d: { bus: plc, ${device} }\n`);
  const source = new YamlSource(join(folder, 'picket.yaml'));
  return { ...source.finish(readPolling(source)), warnings: source.warnings };
}

const loadPoint = (keys: string) => load(`points: { p: { ${keys} } }`);

test("the configuration's keys replace the profile's, also within a point", () => {
  const points = 'level: { unit: ft, validIf: null }, temp: { register: 30009 }, extra: { register: 40001 }';
  const [device] = load(`profile: mine.yaml, unitId: 9, points: { ${points} }`).devices;
  expect(device).toMatchObject({ unitId: 9, timeout: 2000, checks: undefined });
  expect(device.points).toMatchObject([
    { name: 'status', table: 'coil', address: 2 },
    { name: 'level', type: 'float32', unit: 'ft' },
    { name: 'temp', table: 'input', address: 8, scale: 0.1 },
    { name: 'extra' },
  ]);
});

test('a subset keeps the points that vouch for it', () => {
  expect(load('profile: ./mine.yaml, only: level').pointNames).toEqual(['d.status', 'd.level']);
});

test('a file of points alone is a profile', () => {
  expect(load('profile: ./mine.yaml', 'points: { a: { register: 40001 } }').pointNames).toEqual(['d.a']);
});

test.each([
  ['profile: ./mine.yaml', PROFILE.replace('int16', 'int61'), /mine.yaml:7: .*Did you mean "int16"/],
  ['profile: ./mine.yaml', PROFILE.replace('unitId', 'unitID'), /mine.yaml:2: .*"unitId"/],
  ['profile: ./mine.yaml', PROFILE.replace('point: status', 'point: statsu'), /mine.yaml:6: .*"status"/],
  ['profile: ./mine.yaml', `titel: x\n${PROFILE}`, /mine.yaml:1: .*"title"/],
  ['profile: ./mine.yaml', 'points:\n\ta: 1', /mine.yaml:2: .*tab/],
  ['profile: ./mine.yaml', '', /mine.yaml:1: /],
  ['profile: ./mine.yaml', `buses: [sdi12]\n${PROFILE}`, /picket.yaml:3: .*is for sdi12/],
  ['profile: ./mine.yaml, points: { temp: { scale: 0 } }', PROFILE, /picket.yaml:3: .*must not be 0/],
  ['profile: ./mine.yaml, only: [levle]', PROFILE, /picket.yaml:3: .*Did you mean "level"/],
  ['profile: ./mine.yaml, heartbeat: { point: temp, within: 1s }', PROFILE, /two polls/],
  ['profile: ./absent.yaml', PROFILE, /picket.yaml:3: Cannot read/],
  ['profile: sdm630', PROFILE, /Did you mean "eastron-sdm630"/],
])('a mistake names the file that holds it: %s (%#)', (device, profile, message) => {
  expect(() => load(device, profile)).toThrow(message);
});

test.each([
  ['40001', 'holding', 0],
  ['465536', 'holding', 65_535],
  ['30008', 'input', 7],
  ['4:03003', 'holding', 3002],
  ['4x0010', 'holding', 9],
  ['00010', 'coil', 9],
  ['100002', 'discrete', 1],
])('register %s is %s address %i', (register, table, address) => {
  expect(loadPoint(`register: ${register}`).devices[0].points).toMatchObject([{ table, address }]);
});

test.each(['3003', '40000', '20001', '465537', '0x0010', '16140, table: holding', '40001, address: 0'])(
  'register %s is a mistake',
  (register) => expect(() => loadPoint(`register: ${register}`)).toThrow(/register/),
);

test("an address that looks like a manual's number gets a warning", () => {
  expect(loadPoint('table: holding, address: 40003').warnings).toEqual([expect.stringContaining('"register: 40003"')]);
  expect(loadPoint('register: 440004').warnings).toEqual([]);
});

test('a decimal comma gives one message', () => {
  expect(() => loadPoint('register: 40001, scale: 0,01')).toThrow(/^[^\n]*not a comma\.$/);
});

test.each([
  ['scale: 0.1', 6553.6],
  ['type: int32', 2 ** 32],
  ['wrapsAt: 10000', 10_000],
  ['type: float32', undefined],
  ['bit: 2', undefined],
])('a point with "%s" wraps at %s', (keys, wrapsAt) => {
  expect(loadPoint(`register: 40001, ${keys}`).devices[0].points[0].wrapsAt).toBe(wrapsAt);
});

test('states are keyed by their decimal value', () => {
  const [point] = loadPoint('register: 40001, states: { false: off, 0x10: tripped, -1: lost }').devices[0].points;
  expect(point.states).toEqual({ 0: 'off', 16: 'tripped', '-1': 'lost' });
});
