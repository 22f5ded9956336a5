import type { Scaling } from '../../../drivers/modbus/scaling.ts';
import type { BitReader, BitWriter } from './bits.ts';
import { scaled, unscaled } from './layouts.ts';
import { readSeries, writeSeries } from './series-codec.ts';

/** A way of writing a value as a 32-bit integer, with near values as near integers. */
interface Form {
  /** What the integer is taken for, once divided. `bits` are those of a float32. */
  readonly kind: 'decimal' | 'unsigned' | 'float32 decimal' | 'bits';
  readonly divisor: number;
}

const float32 = new Float32Array(1);
const float32Bits = new Int32Array(float32.buffer);
/** Puts negative floats in order too. It is its own inverse. */
const ordered = (bits: number): number => bits ^ ((bits >> 31) & 0x7fffffff);

/** Tried in this order. A form's index is stored, so new ones go at the end. */
const FORMS: readonly Form[] = [
  { kind: 'decimal', divisor: 1 },
  { kind: 'unsigned', divisor: 1 },
  ...[10, 100, 1000, 10_000].flatMap((divisor): Form[] => [
    { kind: 'decimal', divisor },
    { kind: 'float32 decimal', divisor },
  ]),
  { kind: 'bits', divisor: 1 },
];
/** Where no form gives every value back: the two halves of each double, as two series. */
const DOUBLES = 31;

function toInteger(raw: number, { kind, divisor }: Form): number {
  if (kind !== 'bits') return Math.round(raw * divisor) | 0;
  float32[0] = raw;
  return ordered(float32Bits[0]);
}

function toRaw(integer: number, { kind, divisor }: Form): number {
  if (kind === 'decimal') return integer / divisor;
  if (kind === 'unsigned') return integer >>> 0;
  if (kind === 'float32 decimal') return Math.fround(integer / divisor);
  float32Bits[0] = ordered(integer);
  return float32[0];
}

function fits(values: Float64Array, form: Form, scaling: Scaling, integers: Int32Array): boolean {
  for (let index = 0; index < values.length; index++) {
    integers[index] = toInteger(unscaled(values[index], scaling), form);
    if (!Object.is(scaled(toRaw(integers[index], form), scaling), values[index])) return false;
  }
  return true;
}

const halvesOf = (values: Float64Array): Int32Array =>
  new Int32Array(values.buffer, values.byteOffset, 2 * values.length);

/** Lossless for any doubles. `integers` is room to work in, as long as `values`. */
export function writeValues(
  writer: BitWriter,
  values: Float64Array,
  scaling: Scaling,
  integers = new Int32Array(values.length),
): void {
  const form = FORMS.findIndex((candidate) => fits(values, candidate, scaling, integers));
  writer.write(form < 0 ? DOUBLES : form, 5);
  if (form >= 0) writeSeries(writer, integers);
  else
    for (const half of [0, 1])
      writeSeries(
        writer,
        halvesOf(values).filter((_, index) => index % 2 === half),
      );
}

export function readValues(reader: BitReader, length: number, scaling: Scaling): Float64Array {
  const values = new Float64Array(length);
  const form = reader.read(5);
  if (form === DOUBLES) {
    const halves = halvesOf(values);
    for (const half of [0, 1])
      for (const [index, bits] of readSeries(reader, length).entries()) halves[2 * index + half] = bits;
    return values;
  }
  const integers = readSeries(reader, length);
  for (let index = 0; index < length; index++) values[index] = scaled(toRaw(integers[index], FORMS[form]), scaling);
  return values;
}
