import { CHECKSUM_WIDTH, type Checksum, checksumOf } from './checksum.ts';
import {
  type Conditions,
  type FieldPoint,
  type Fields,
  meets,
  numberedFields,
  parseDecimal,
  readFields,
} from './fields.ts';
import { type Format, quote } from './format.ts';
import { lineFormat, type ReadLine } from './lines.ts';
import { linearPattern } from './pattern.ts';

/** A line is `start`, the body, `end`, then the checksum in hex digits. */
export interface TextLayout {
  readonly start?: string;
  readonly end?: string;
  readonly checksum?: Checksum;
  /** The first character that the checksum covers, from 0. If absent, the first of the body. */
  readonly checksumFrom?: number;
  readonly delimiter?: string;
  readonly fields?: number;
  readonly pattern?: string;
  readonly expect?: Conditions;
}

export function highestField({ expect }: TextLayout, points: readonly FieldPoint[]): number {
  const conditions = [expect, ...points.flatMap((point) => [point.where, point.expect])];
  const used = [...points.map(({ field }) => field), ...conditions.flatMap((each) => Object.keys(each ?? {}))];
  return Math.max(...used.map(Number));
}

export function textFormat(layout: TextLayout, points: readonly FieldPoint[]): Format {
  const { start = '', end = '', checksum = 'none', checksumFrom = start.length, delimiter = ',' } = layout;
  const pattern = layout.pattern === undefined ? undefined : linearPattern(layout.pattern);
  const digits = 2 * CHECKSUM_WIDTH[checksum];
  const count = layout.fields ?? highestField(layout, points);
  /** Nothing but its numbers tells such a line from a banner. */
  const isBare = !pattern && !start && digits === 0;

  function fieldsOf(body: string): Fields | string {
    if (pattern) return pattern.exec(body.trim())?.groups ?? `the line ${quote(body)} does not match the pattern`;
    const texts = delimiter === ' ' ? body.trim().split(/\s+/) : body.split(delimiter);
    if (texts.length > count && texts.at(-1)?.trim() === '') texts.pop();
    const fields = numberedFields(texts);
    if (texts.length === count) return fields;
    // A checksum proves a line whole, so it needs only the fields of the points that it carries.
    const carried = points.filter(({ where }) => meets(fields, where));
    if (digits > 0 && layout.fields === undefined && texts.length >= highestField(layout, carried)) return fields;
    return `the line ${quote(body)} has ${texts.length} fields, not ${count}; if it is sound, set "fields"`;
  }

  const read: ReadLine = (line) => {
    if (!line.startsWith(start)) return `the line ${quote(line)} does not start with ${quote(start)}`;
    const framed = line.slice(0, line.length - digits);
    if (!framed.endsWith(end)) return `the line ${quote(line)} does not end as expected`;
    const bodyEnd = framed.length - end.length;
    if (digits > 0) {
      const sum = checksumOf(checksum, Buffer.from(line.slice(checksumFrom, bodyEnd), 'latin1'));
      const isSound = line.slice(-digits).toLowerCase() === sum.toString(16).padStart(digits, '0');
      if (!isSound) return `the line ${quote(line)} has a bad checksum`;
    }
    const fields = fieldsOf(line.slice(start.length, bodyEnd));
    if (typeof fields === 'string') return fields;
    const holdsText = ({ field, where }: FieldPoint): boolean =>
      meets(fields, where) && fields[field] !== '' && Number.isNaN(parseDecimal(fields[field]));
    return readFields(points, fields, meets(fields, layout.expect) && !(isBare && points.some(holdsText)));
  };
  return lineFormat(read, start, start !== '' && digits > 0);
}
