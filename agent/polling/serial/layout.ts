// Turns a device's keys into its format, and finds the mistakes in them.
import type { PointInfo } from '../../../drivers/frame.ts';
import { BYTE_WIDTH } from '../../../drivers/modbus/value-codec.ts';
import { characterTime } from '../../../drivers/ports/serial.ts';
import { type BinaryPoint, binaryFormat } from '../../../drivers/serial/binary.ts';
import { CHECKSUM_WIDTH } from '../../../drivers/serial/checksum.ts';
import type { Conditions, FieldPoint } from '../../../drivers/serial/fields.ts';
import type { Format } from '../../../drivers/serial/format.ts';
import { type NmeaPoint, nmeaFormat, unitField } from '../../../drivers/serial/nmea.ts';
import { groupNames } from '../../../drivers/serial/pattern.ts';
import { highestField, textFormat } from '../../../drivers/serial/text.ts';
import type { Milliseconds } from '../../../foundation/duration.ts';
import { messageOf } from '../../../foundation/errors.ts';
import { suggest } from '../../../foundation/suggestion.ts';
import type { DeviceOf, Reject } from '../driver.ts';
import { buildPoint, pointSchema as modbusPointSchema } from '../modbus/point-schema.ts';
import type { SerialBus, SerialKeys, SerialPointKeys } from './schemas.ts';

type Point = SerialPointKeys & PointInfo;
export type Device = DeviceOf<SerialKeys, Point>;

const ESCAPES: Readonly<Record<string, string>> = { r: '\r', n: '\n', t: '\t', '\\': '\\' };
/** Well above the 16 ms for which a USB adapter holds bytes back. */
const ADAPTER_DELAY: Milliseconds = 50;

/** A silence that is never inside a message. */
export function silenceOf(bus: SerialBus): Milliseconds {
  return ADAPTER_DELAY + 4 * characterTime(bus);
}

/** YAML reads escapes only inside double quotes; here they work inside any. */
function unescaped(text: string | undefined): string | undefined {
  return text?.replace(
    /\\(x[\da-fA-F]{2}|[rnt\\])/g,
    (_, code: string) => ESCAPES[code] ?? String.fromCharCode(Number(`0${code}`)),
  );
}

function hexBytes(text = ''): Buffer | undefined {
  const numbers = text.split(/0x|[\s,]/i).flatMap((digits) => (digits ? digits.padStart(2, '0') : []));
  const isSound = numbers.length > 0 && numbers.every((digits) => /^([\da-f]{2})+$/i.test(digits));
  return isSound ? Buffer.from(numbers.join(''), 'hex') : undefined;
}

export function requestOf({ format, request }: Device): Buffer | undefined {
  if (request === undefined) return undefined;
  return format === 'binary' ? hexBytes(request) : Buffer.from(unescaped(request) ?? '', 'latin1');
}

export function fieldPoint<Keys extends Point>(point: Keys): Omit<Keys, keyof FieldPoint> & FieldPoint {
  const { field = '', scale = 1, offset = 0, invalid = [] } = point;
  return { ...point, field, scale, offset, invalid: invalid.map(Number) };
}

/** With no `reject`, the device has been checked already. */
export function formatOf(device: Device, bus: SerialBus, reject: Reject = () => {}): Format | undefined {
  const { format } = device;
  const foreign = {
    text: [['length'], ['sentence', 'byte', 'type', 'order', 'bit', 'invert']],
    nmea: [
      ['start', 'end', 'checksumFrom', 'delimiter', 'fields', 'pattern', 'expect', 'length'],
      ['byte', 'type', 'order', 'bit', 'invert'],
    ],
    binary: [
      ['end', 'delimiter', 'fields', 'pattern', 'expect'],
      ['field', 'sentence', 'where', 'expect'],
    ],
  } as const;
  const [deviceKeys, pointKeys] = foreign[format];
  const misfit = (key: string): string =>
    `has the format ${format}, where "${key}" does not apply. Remove it, or set "format".`;
  for (const key of deviceKeys) if (device[key] !== undefined) reject(key, misfit(key));
  for (const point of device.points) {
    for (const key of pointKeys) if (point[key] !== undefined) reject(['points', point.name, key], misfit(key));
  }
  if (format === 'binary') return binaryOf(device, bus, reject);
  return format === 'nmea' ? nmeaOf(device, reject) : textOf(device, reject);
}

/** `names` are those of the pattern's groups; without them, fields are numbered. */
export function checkFields(
  {
    points,
    expect,
  }: { points: readonly (Pick<Point, 'name' | 'field'> & Pick<FieldPoint, 'where' | 'expect'>)[]; expect?: Conditions },
  reject: Reject,
  names?: readonly string[],
): void {
  const check = (path: string[], fields: string[]): void => {
    for (const field of fields) {
      if (names ? names.includes(field) : /^[1-9]\d*$/.test(field)) continue;
      reject(path, `has no field "${field}". ${names ? suggest(field, names) : 'Fields are numbered from 1.'}`);
    }
  };
  check(['expect'], Object.keys(expect ?? {}));
  for (const point of points) {
    const path = ['points', point.name];
    if (point.field === undefined) reject(path, `does not say where "${point.name}" stands. Add "field".`);
    else check([...path, 'field'], [String(point.field)]);
    for (const key of ['where', 'expect'] as const) check([...path, key], Object.keys(point[key] ?? {}));
  }
}

function textOf(device: Device, reject: Reject): Format | undefined {
  const { pattern } = device;
  let names: string[] | undefined;
  if (pattern !== undefined) {
    for (const key of ['delimiter', 'fields'] as const) {
      if (device[key] !== undefined) reject(key, `has a pattern, so "${key}" does not apply. Remove one of them.`);
    }
    try {
      names = groupNames(pattern);
    } catch (error) {
      const advice = 'Back-references, look-ahead and counts above 16 are not allowed.';
      reject('pattern', `has a pattern that cannot be used (${messageOf(error).split(': ').at(-1)}). ${advice}`);
      return undefined;
    }
  }
  checkFields(device, reject, names);
  const [start, end, delimiter] = [device.start, device.end, device.delimiter].map(unescaped);
  if (/[\r\n]/.test(`${start}${end}${delimiter}`))
    reject([], 'has CR or LF in "start", "end" or "delimiter". Leave it out: either ends a line.');
  const points = device.points.map(fieldPoint);
  const highest = highestField(device, points);
  if (device.fields && device.fields < highest) reject('fields', `uses field ${highest}, so "fields" is too low.`);
  return textFormat({ ...device, start, end, delimiter }, points);
}

function nmeaOf(device: Device, reject: Reject): Format {
  const { checksum = 'xor8' } = device;
  if (checksum !== 'xor8' && checksum !== 'none') reject('checksum', 'is NMEA, whose checksum is xor8 or none.');
  checkFields(device, reject);
  const points = device.points.map((point): NmeaPoint => {
    const path = ['points', point.name];
    const sentence = point.sentence?.replace('$', '') ?? '';
    if (!sentence)
      reject(path, `does not say which sentence carries "${point.name}". Add one, such as "sentence: MWV".`);
    const unit = unitField(sentence, Number(point.field));
    if (unit && !point.expect?.[unit] && !point.where?.[unit]) {
      reject(
        path,
        `can change the unit of "${point.name}". Give the letter that it should send, such as "expect: { ${unit}: M }".`,
      );
    }
    if (unit && sentence.endsWith('XDR') && !point.where) {
      reject(
        path,
        `can send several XDR sentences. Name the transducer of "${point.name}", such as "where: { ${unit + 1}: TempAir }".`,
      );
    }
    return { ...fieldPoint(point), sentence };
  });
  return nmeaFormat(points, checksum !== 'none');
}

function binaryOf(device: Device, bus: SerialBus, reject: Reject): Format | undefined {
  const { length, checksum, checksumFrom = 0 } = device;
  const start = hexBytes(device.start);
  if (!start) reject('start', 'needs the bytes that start a frame, in hex, such as start: "AA 55".');
  if (device.request && !requestOf(device)) reject('request', 'needs its request in hex, such as "01 A0".');
  if (!length) reject('length', 'needs "length", the number of bytes in a frame.');
  if (!checksum) reject('checksum', 'needs "checksum", such as sum8, or none if the frames have none.');
  if (!start || !length || !checksum) return undefined;
  const dataEnd = length - CHECKSUM_WIDTH[checksum];
  if (start.length >= dataEnd) reject('length', 'has no room for data between its start bytes and its checksum.');
  if (checksumFrom >= dataEnd)
    reject('checksumFrom', `has a checksum of nothing: the data ends at byte ${dataEnd - 1}.`);

  const points = device.points.flatMap((point): BinaryPoint[] => {
    const rejectPoint: Reject = (key, message) =>
      reject(['points', point.name, ...[key].flat()], `has a point "${point.name}" that ${message}`);
    const { name, byte, type, order, bit, invert, scale, offset, invalid } = point;
    if (byte === undefined || type === undefined) {
      rejectPoint([], 'needs "byte" and "type", such as "byte: 1, type: uint16".');
      return [];
    }
    const isNarrow = type === 'int8' || type === 'uint8';
    if (byte + (isNarrow ? 1 : BYTE_WIDTH[type]) > dataEnd)
      rejectPoint('byte', `runs past the data, which ends at byte ${dataEnd - 1}.`);
    if (isNarrow && order) rejectPoint('order', 'is one byte, so "order" does not apply. Remove it.');
    if (isNarrow && (bit ?? 0) > 7) rejectPoint('bit', 'is one byte, whose bits are 0 to 7.');
    // A manual's 0x80 is -128 in an int8, and its -1 is 255 in a uint8.
    const widened = (raw: number): number => {
      if (type === 'int8') return raw > 127 && raw < 256 ? raw - 256 : raw;
      return raw < 0 && raw >= -128 ? raw + 256 : raw;
    };
    const keys = modbusPointSchema.parse({
      table: 'holding',
      address: 0,
      type: isNarrow ? 'int16' : type,
      order,
      bit,
      invert,
      scale,
      offset,
      invalid: isNarrow ? invalid?.map(Number).map(widened) : invalid,
    });
    return [{ byte, narrow: isNarrow ? type : undefined, register: buildPoint({ ...keys, name }, rejectPoint) }];
  });
  return binaryFormat({ start, length, checksum, checksumFrom, gap: silenceOf(bus) }, points);
}
