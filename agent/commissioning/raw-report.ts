import { type Place, registerNumber } from '../../drivers/modbus/register-number.ts';
import { holdsBits } from '../../drivers/modbus/request.ts';
import { BYTE_ORDERS, VALUE_TYPES } from '../../drivers/modbus/value-codec.ts';
import type { Milliseconds } from '../../foundation/duration.ts';
import { alignColumns, counted } from '../cli/output.ts';
import { type Interpretation, interpret } from './interpretations.ts';
import { flowYaml } from './target.ts';

export interface RawReading extends Place {
  readonly unitId: number;
  readonly data: Uint8Array;
  readonly latency: Milliseconds;
  /** What the instrument's display shows. */
  readonly expected?: number;
}

export function nameOfPlace(place: Place): string {
  return `${place.table} address ${place.address} (register ${registerNumber(place)})`;
}

function wordsOf(data: Uint8Array): string[] {
  return Buffer.from(data).toString('hex').toUpperCase().match(/.{4}/g) ?? [];
}

export function rawAsJson(raw: RawReading): string {
  const { unitId, table, address, data, latency, expected } = raw;
  const content = holdsBits(table)
    ? { value: data[0] & 1 }
    : { words: wordsOf(data), interpretations: interpret(data, expected) };
  return JSON.stringify({ unitId, table, address, register: registerNumber(raw), latency, ...content });
}

function cellOf({ type, value, plausible }: Interpretation): string {
  if (value === null) return type.startsWith('float') ? 'not a number' : 'too large';
  const size = Math.abs(value);
  const isExtreme = size >= 1e9 || (size > 0 && size < 1e-4);
  const decimal = isExtreme ? value.toExponential(2) : Number(value.toPrecision(7));
  return `${type.startsWith('float') ? decimal : value}${plausible ? ' *' : ''}`;
}

export function describeRaw(raw: RawReading): string[] {
  const { unitId, table, address, data, latency, expected } = raw;
  const title = `Unit ${unitId}, ${nameOfPlace(raw)}, in ${latency} ms`;
  const asPoint = (keys: object): string => `  value: ${flowYaml({ table, address, ...keys })}`;
  if (holdsBits(table)) return [`${title}: ${data[0] & 1}`, '', 'As a point:', asPoint({})];

  const words = wordsOf(data);
  const interpretations = interpret(data, expected);
  const rows = VALUE_TYPES.flatMap((type) => {
    const ofType = interpretations.filter((one) => one.type === type);
    const cells = BYTE_ORDERS.map((order) =>
      ofType
        .filter((one) => one.order === order)
        .map(cellOf)
        .join(''),
    );
    return ofType.length > 0 ? [[type, ...cells]] : [];
  });
  const lines = [
    `${title}: ${words.join(' ')}`,
    ...(words.length < 4
      ? [`It gives only ${counted(words.length, 'register')} here, so longer types are left out.`]
      : []),
    '',
    ...alignColumns([['', ...BYTE_ORDERS], ...rows, ['bits 15-0', bitsOf(words[0])]], '  '),
    '',
  ];
  if (data.every((byte) => byte === 0))
    return [...lines, 'Zero reads the same in every type. Read again when the value is not zero.'];
  const best = interpretations.find(({ plausible }) => plausible);
  if (!best) {
    const lack = expected === undefined ? 'None looks like a measurement' : `None gives ${expected}`;
    return [...lines, `${lack}. Try one address lower or higher, since manuals count from 0 or from 1.`];
  }
  const legend =
    expected === undefined
      ? '* is of a plausible size. Compare it with the display, or give that as --expect. The likeliest, as a point:'
      : `* gives ${expected}, when scaled by a power of ten. Check the type in the manual. The likeliest, as a point:`;
  const { type, order, scale } = best;
  return [...lines, legend, asPoint({ type, order, scale: scale === 1 ? undefined : scale })];
}

function bitsOf(word: string): string {
  return Number.parseInt(word, 16)
    .toString(2)
    .padStart(16, '0')
    .replace(/.{4}\B/g, '$& ');
}
