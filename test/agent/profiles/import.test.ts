import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { convertRegisterList } from '../../../agent/profiles/import/import.ts';
import { InputError } from '../../../foundation/errors.ts';
import { scratchFolder } from '../../rigs/picket.ts';
import { readYaml } from '../polling/read-yaml.ts';

function pointsOf(text: string, options = {}, folder = scratchFolder()) {
  writeFileSync(join(folder, 'list.csv'), text);
  return parse(convertRegisterList(join(folder, 'list.csv'), options).yaml).points;
}

const CURRENT = { table: 'holding', address: 16, type: 'int32', scale: 0.1, unit: 'A' };
const NUMBERED = { register: '40017', type: 'int32', scale: 0.1, unit: 'A' };

test.each([
  ['Pump map\n\nTag;Address;Function code;Data type;Factor;Units\nMotor current;0x10;03;DINT;0,1;A', '0', CURRENT],
  ['Description\tAddress (1-based)\tType\tFormat\tDivisor\tUnit\nMotor current\t17\tHolding\tS32\t10\tA', '', CURRENT],
  ['Name,Address (hex),Table,Type,Unit\r\nMotor current,0011,4x,signed 32-bit,0.1 A\r\n', '1', CURRENT],
  ['Name,Register,Hex,Type,Decimals,Unit\nMotor current,40017,0010,long,1,A', '', NUMBERED],
  ['Name,Register,Offset,Type,Scale,Unit\nMotor current,40017,16,long,/10,A', '40001', NUMBERED],
  ['Name;Register;Type;Scale;Unit\nMotor;;;;\nMotor current;4x0017;I32;0,1;A\nSerial;4x0020;STRING;;', '', NUMBERED],
])('a list gives the same point however it is spelt (%#)', (text, base, point) => {
  expect(pointsOf(text, { base: base || undefined })).toEqual({ 'motor-current': point });
});

test('bits, offsets and repeated names are kept apart', () => {
  const text = 'Name,Register,Type,Offset\ntrip,40001.3,BOOL,\ntemp,40002,INT,-40\ntemp,40003,INT,0';
  expect(pointsOf(text, { base: '40001' })).toEqual({
    trip: { register: '40001', bit: 3 },
    temp: { register: '40002', type: 'int16', offset: -40 },
    'temp-4': { register: '40003', type: 'int16' },
  });
});

test("a coil numbered 0x0010 among a manual's numbers is the tenth", () => {
  const text = 'Name,Address,Type\nrun,0x0010,BOOL\nspeed,4x0010,INT';
  expect(pointsOf(text, { base: '40001' }).run).toEqual({ register: '00010' });
});

test('an address that ends in .0 is bit 0 where other bits of its register are listed', () => {
  expect(pointsOf('Name,Address\nrun,40001.0\ntrip,40001.1\nspeed,40002.0', { base: '40001' })).toEqual({
    run: { register: '40001', bit: 0 },
    trip: { register: '40001', bit: 1 },
    speed: { register: '40002', type: 'uint16' },
  });
});

test.each([
  ['10-100 %'],
  ['0.1 - 50 Hz'],
  ['0.5 to 4 m'],
  ['0.0 V'],
  ['10E3 Wh'],
  ['10³ m3'],
  ['10 000 l'],
  ['0.1 1/min', 0.1, '1/min'],
  ['0.1 % (0-100)', 0.1, '% (0-100)'],
  ['0,01°C', 0.01, '°C'],
  ['100 m3/h', 100, 'm3/h'],
])('the unit %s gives a scale only if it starts with a step', (cell, scale?, unit = cell) => {
  expect(pointsOf(`Name;Address;Unit\na;4x0001;${cell}`).a).toEqual({ register: '40001', type: 'uint16', scale, unit });
});

test('an "Offset" that rises with the addresses is added to values only if its header says so', () => {
  const list = (header: string) => `Name,Register,${header}\na,40001,0\nb,40003,4\nc,40005,8`;
  expect(() => pointsOf(list('Offset'), { base: '40001' })).toThrow(/--address-column/);
  expect(pointsOf(list('Offset'), { base: '40001', addressColumn: 'Register' }).c.offset).toBeUndefined();
  expect(pointsOf(list('Value offset'), { base: '40001' }).c.offset).toBe(8);
});

test('a column that is picked for the addresses is not also added to the values', () => {
  const options = { base: '0', table: 'input', addressColumn: 'Offset' };
  expect(pointsOf('Name,Register,Offset\na,7,16', options).a).toEqual({ table: 'input', address: 16, type: 'uint16' });
});

test.each([
  ['Name,Address\na,100', {}, /:2: .*--base 0 if it is 100 .* --base 1 if it is 99/],
  ['Name,Address\na,40001', {}, /--base 40001/],
  ['Name,Address\na,100', { base: '0' }, /--table/],
  ['Name,Address,Table\na,100,3', { base: '0' }, /table "3" is unclear/],
  ['Name,Address,Register\na,100,101', { base: '0' }, /--address-column/],
  ['Name,Address,Gain\na,4x0001,10', {}, /--scale multiply or --scale divide/],
  ['Name,Address,Scale factor\na,4x0001,-2', {}, /power of ten/],
  ['Name;Address;Divisor\na;4x0001;1.000', {}, /"1.000" is unclear/],
  ['Name,Address,Scale\na,4x0001,0,1', {}, /more cells than the header/],
  ['Name,Address,Type,Length\na,4x0001,int,2', {}, /does not fit int16/],
  ['Name,Address,Type\na,4x0001,int24', {}, /:2: the type "int24"/],
  ['Name,Address\n"a,4x0001\nb,4x0002', {}, /:2: a quote/],
  ['time,level\n1,2', {}, /no header/],
])('an ambiguous list is refused with the cause (%#)', (text, options, message) => {
  expect(() => pointsOf(text, options)).toThrow(message);
});

test('any list gives either a message or points that load', () => {
  const folder = scratchFolder();
  const some = (...cells: string[]) =>
    fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...cells) }, { weight: 1, arbitrary: fc.string() });
  const row = fc.tuple(
    some('a', 'Flow rate', '__proto__', '007'),
    some('40001', '465536', '00001', '30002.15'),
    some('REAL', 'BOOL', 'U16', ''),
    some('', '0,1', '/3', '0'),
    some('', 'm3/h', `\${UNSET}`),
  );
  let loaded = 0;
  const property = fc.property(fc.array(row, { minLength: 1, maxLength: 3 }), (rows) => {
    const text = ['Name;Register;Type;Scale;Unit', ...rows.map((cells) => cells.join(';'))].join('\n');
    let points: object;
    try {
      points = pointsOf(text, { base: '40001' }, folder);
    } catch (error) {
      return error instanceof InputError;
    }
    loaded++;
    const buses = { plc: { type: 'modbus-tcp', host: '127.0.0.1' } };
    expect(readYaml({ buses, devices: { d: { bus: 'plc', points } } }).mistakes).toBe('');
    return true;
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
  expect(loaded).toBeGreaterThan(20);
});
