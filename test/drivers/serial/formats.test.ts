import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { formatOf, requestOf } from '../../../agent/polling/serial/layout.ts';
import { crcCharacters, parsePage } from '../../../drivers/serial/sdi12/messages.ts';
import { loadBus, shown } from '../../rigs/serial-instrument.ts';

const profile = (name: string) => parse(readFileSync(`drivers/profiles/${name}.yaml`, 'utf8')).device;
const xor = (body: string) =>
  Buffer.from(body)
    .reduce((a, b) => a ^ b, 0)
    .toString(16)
    .padStart(2, '0');
const gill = (body: string) => `\x02${body}\x03${xor(body)}\r\n`;
const nmea = (body: string) => `$${body}*${xor(body)}\r\n`;
const pair = { points: { a: { field: 1 }, b: { field: 2, scale: 0.1, invalid: -9999 } } };

/** The messages that chunks give, a number among them being a pause in milliseconds. */
function reader(device: object) {
  const { bus, devices } = loadBus({ type: 'serial', path: 'absent' }, [device]);
  const format = formatOf(devices[0] as never, bus as never);
  return (...chunks: (string | number)[]) => {
    const messages: unknown[] = [];
    const parser = format?.parser(
      { onMessage: (each) => messages.push(shown(each)), onDamage() {} },
      { isAligned: false },
    );
    let time = 0;
    for (const chunk of chunks) {
      if (typeof chunk === 'number') time += chunk;
      else parser?.push(Buffer.from(chunk, 'latin1'), time);
    }
    return messages;
  };
}

test('a WindSonic gives values only with its checksum, status, unit and format right', () => {
  const read = reader(profile('gill-windsonic'));
  expect(read('WINDSONIC 2368-110\r\n\x02Q,229,002.74,M,00,\x0316\r\n')).toEqual([[229, 2.74, 0]]);
  expect(read('\x02Q,229,003.74,M,00,\x0316\r\n', gill('Q,+001.59,-002.30,M,00,'))).toEqual([]);
  expect(read(gill('Q,,000.04,M,00,'), gill('Q,229,002.74,N,00,'), gill('Q,229,002.74,M,04,'))).toEqual([
    ['invalid', 0.04, 0],
    [229, 'invalid', 0],
    ['invalid', 'invalid', 4],
  ]);
});

test('NMEA is read from any talker, and only with checksum, status and unit letter right', () => {
  const read = reader(profile('gill-windsonic-nmea'));
  expect(read(nmea('IIMWV,120,R,002.10,M,A'), nmea('WIMWV,,R,0.01,M,00'))).toEqual([
    [120, 2.1],
    ['invalid', 0.01],
  ]);
  expect(read(nmea('IIMWV,120,R,2,N,A'), nmea('IIMWV,120,R,2,M,V'))).toEqual([
    [120, 'invalid'],
    ['invalid', 'invalid'],
  ]);
  expect(read('$IIMWV,120,R,002.10,M,00*5D\r\n$IIMWV,120,R,2,M,A\r\n', nmea('IIMWV,1,T,2,M,A'))).toEqual([]);
});

test('a cut-off line, a banner and an interrupted line give no value', () => {
  const read = reader(pair);
  expect(read('2.5,30\r\n12.5,234\r\n')).toEqual([[12.5, 23.4]]);
  expect(read('\nFirmware,2.1\nAcme logger\n1,2,3\n1', 2000, '13.5,1\n')).toEqual([['invalid', 'invalid']]);
  expect(read('\n,5\n7,-9999\n0x10,\n')).toEqual([
    ['invalid', 0.5],
    [7, 'invalid'],
    ['invalid', 'invalid'],
  ]);
  expect(read(`\n${'0'.repeat(5000)}`, '1,2\n3,40\n')).toEqual([[3, 4]]);
});

test('kinds of line that have a checksum may differ in length', () => {
  const points = { temp: { field: 2, where: { 1: 'T' } }, wind: { field: 3, where: { 1: 'W' } } };
  const read = reader({ start: '$', end: '*', checksum: 'xor8', points });
  expect(read(nmea('T,12.5'), nmea('W,270,3'), nmea('W,270'), nmea('X'))).toEqual([
    [12.5, 'timeout'],
    ['timeout', 3],
  ]);
});

test('each hex number of a request is a byte of its own', () => {
  const sent = (request: string) => requestOf({ format: 'binary', request } as never)?.toString('hex');
  expect(['0x1, 0x3, 0x0, 0xA', '01 03 00 0a', '0103000A', '0x010x030x000x0A'].map(sent)).toEqual(
    Array(4).fill('0103000a'),
  );
  expect(sent('103 00A')).toBeUndefined();
});

test('a pattern that would backtrack for ever still finishes', () => {
  const read = reader({ pattern: '(?<n>(\\d+)+)x', points: { n: { field: 'n' } } });
  expect(read(`\n${'1'.repeat(1000)}\n12x\n`)).toEqual([[12]]);
});

test('binary frames are found again, and an ambiguous alignment is never guessed', () => {
  const read = reader(profile('dfrobot-a02yyuw'));
  const frame = '\xff\x07\xa1\xa7';
  expect(read('\xa1\xa7', frame, frame, '\xff\x07\xa2\xa7', frame, frame)).toEqual([[1953], [1953]]);
  // 511 mm is also a sound frame when read from its last byte.
  const ambiguous = '\xff\x01\xff\xff';
  expect(read(`\xff${ambiguous.repeat(5)}`)).toEqual([]);
  expect(read('\xff', ambiguous, 100, ambiguous)).toEqual([[511]]);
});

test('binary fields take every width, order, bit and sentinel', () => {
  const points = {
    cold: { byte: 2, type: 'int8' },
    none: { byte: 3, type: 'int8', invalid: 0x80 },
    lost: { byte: 3, type: 'uint8', invalid: -128 },
    flag: { byte: 3, type: 'uint8', bit: 7 },
    level: { byte: 4, type: 'uint16', order: 'DCBA', scale: 0.1 },
  };
  const read = reader({ format: 'binary', start: 'AA 55', length: 6, checksum: 'none', points });
  expect(read('\xaa\x55\xfe\x80\xea\x00'.repeat(2))).toEqual([[-2, 'invalid', 'invalid', 1, 23.4]]);
});

test('SDI-12 pages agree with the examples of the specification', () => {
  expect(['0+3.14', '0+3.14+2.718+1.414', '0'].map(crcCharacters)).toEqual(['OqZ', 'Ipz', 'AP@']);
  expect(parsePage('0+7.77+8.88+9.99IvW', true)).toEqual(['+7.77', '+8.88', '+9.99']);
  for (const line of ['0+3.15OqZ', '0+3.14', '00013']) expect(parsePage(line, true)).toBeUndefined();
});

test('parsers survive random bytes, and then read sound messages however they are split', () => {
  const cases = [
    [reader(profile('gill-windsonic')), gill('Q,229,002.74,M,00,'), [229, 2.74, 0]],
    [reader(profile('gill-windsonic-nmea')), nmea('IIMWV,120,R,2,M,A'), [120, 2]],
    [reader(profile('dfrobot-a02yyuw')), '\xff\x07\xa1\xa7', [1953]],
  ] as const;
  const property = fc.property(fc.uint8Array({ maxLength: 3000, size: 'max' }), fc.nat(40), (bytes, cut) => {
    const noise = Buffer.from(bytes).toString('latin1');
    expect(parsePage(noise, true)).toBeUndefined();
    for (const [read, message, values] of cases) {
      const sound = message.repeat(4);
      const messages = read(noise, sound.slice(0, cut), sound.slice(cut));
      expect(new Set(messages.map(String))).toEqual(new Set([String(values)]));
    }
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});

test.each([
  [{ pattern: '(?<a>1)\\', points: { a: { field: 'a' } } }, 'cannot be used'],
  [{ pattern: '(?<a>\\d)\\1', points: { a: { field: 'a' } } }, 'Back-references'],
  [{ pattern: '(?<level>\\d)', points: { a: { field: 'levl' } } }, 'Did you mean "level"'],
  [{ format: 'nmea', points: { a: { sentence: 'mwv', field: 3 } } }, 'expect: { 4: M }'],
  [{ fields: 2, points: { a: { field: 3 } } }, 'uses field 3'],
  [{ points: { a: { byte: 1 } } }, '"byte" does not apply'],
  [{ ...profile('dfrobot-a02yyuw'), points: { a: { byte: 2, type: 'uint16' } } }, 'runs past the data'],
])('a mistake in a description is explained: %j', (device, words) => {
  expect(() => reader(device)).toThrow(words);
});
