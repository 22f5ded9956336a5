import { type PointInfo, Quality, type Reading } from '../frame.ts';
import { decimalScaling } from '../modbus/scaling.ts';
import { missingReading } from './format.ts';

/** A line's fields, by number from 1 or by the name of a pattern's group. */
export type Fields = Readonly<Record<string, string | undefined>>;
/** By field: the texts that it may hold. */
export type Conditions = Readonly<Record<string, readonly string[]>>;

export interface FieldPoint extends PointInfo {
  readonly field: number | string;
  /** A line that fails these is about something else. */
  readonly where?: Conditions;
  /** A line that fails these has no valid value. */
  readonly expect?: Conditions;
  readonly scale: number;
  readonly offset: number;
  readonly invalid: readonly number[];
}

const DECIMAL = /^[-+]? *(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;

/** NaN unless the whole text is a decimal number: `Number` alone reads an empty field as 0. */
export function parseDecimal(text = ''): number {
  const trimmed = text.trim();
  return DECIMAL.test(trimmed) ? Number(trimmed.replaceAll(' ', '')) : Number.NaN;
}

export function numberedFields(texts: readonly string[]): Fields {
  return Object.fromEntries(texts.map((text, index) => [index + 1, text.trim()]));
}

/** Numbers match by value, because YAML reads a status of 00 as 0. */
export function meets(fields: Fields, conditions: Conditions = {}): boolean {
  return Object.entries(conditions).every(([field, allowed]) => {
    const text = fields[field]?.trim();
    return allowed.some(
      (wanted) => wanted === text || (/^[-+]?[\d.]+$/.test(text ?? '') && Number(text) === parseDecimal(wanted)),
    );
  });
}

/** NaN where the line has no valid value. */
export function fieldValue(point: FieldPoint, fields: Fields): number {
  const raw = parseDecimal(fields[point.field]);
  if (point.invalid.includes(raw) || !meets(fields, point.expect)) return Number.NaN;
  const { multiplier, addend, divisor } = decimalScaling(point.scale, point.offset);
  return (raw * multiplier + addend) / divisor;
}

export function setValue({ values, quality }: Reading, index: number, value: number): void {
  const isGood = Number.isFinite(value);
  values[index] = isGood ? value : Number.NaN;
  quality[index] = isGood ? Quality.good : Quality.invalid;
}

/** `isValid` is the verdict of the line's own status. */
export function readFields<Point extends FieldPoint>(
  points: readonly Point[],
  fields: Fields,
  isValid: boolean,
  isCarried: (point: Point) => boolean = () => true,
): Reading {
  const reading = missingReading(points.length, Quality.timeout);
  for (const [index, point] of points.entries()) {
    if (!isCarried(point) || !meets(fields, point.where)) continue;
    setValue(reading, index, isValid ? fieldValue(point, fields) : Number.NaN);
  }
  return reading;
}
