import type { Scaling } from '../../../drivers/modbus/scaling.ts';
import type { BitReader, BitWriter } from './bits.ts';
import { scaled, unscaled } from './layouts.ts';
import { readSeries, writeSeries } from './series-codec.ts';

/** A way of writing a value as a 32-bit integer, with near values as near integers. */
interface Form {
  toInteger(raw: number): number;
  toRaw(integer: number): number;
}

const float32 = new Float32Array(1);
const float32Bits = new Int32Array(float32.buffer);
/** Puts negative floats in order too. It is its own inverse. */
const ordered = (bits: number): number => bits ^ ((bits >> 31) & 0x7fffffff);

const decimal = (divisor: number, round: (value: number) => number): Form => ({
  toInteger: (raw) => Math.round(raw * divisor) | 0,
  toRaw: (integer) => round(integer / divisor),
});

/** Tried in this order. A form's index is stored, so new ones go at the end. */
const FORMS: readonly Form[] = [
  decimal(1, Number),
  { toInteger: (raw) => Math.round(raw) | 0, toRaw: (integer) => integer >>> 0 },
  ...[10, 100, 1000, 10_000].flatMap((divisor) => [decimal(divisor, Number), decimal(divisor, Math.fround)]),
  {
    toInteger(raw) {
      float32[0] = raw;
      return ordered(float32Bits[0]);
    },
    toRaw(integer) {
      float32Bits[0] = ordered(integer);
      return float32[0];
    },
  },
];
/** Where no form gives every value back: the two halves of each double, as two series. */
const DOUBLES = 31;

function fits(values: Float64Array, form: Form, scaling: Scaling, integers: Int32Array): boolean {
  for (let index = 0; index < values.length; index++) {
    integers[index] = form.toInteger(unscaled(values[index], scaling));
    if (!Object.is(scaled(form.toRaw(integers[index]), scaling), values[index])) return false;
  }
  return true;
}

const halvesOf = (values: Float64Array): Int32Array =>
  new Int32Array(values.buffer, values.byteOffset, 2 * values.length);

/** Lossless for any doubles. */
export function writeValues(writer: BitWriter, values: Float64Array, scaling: Scaling): void {
  const integers = new Int32Array(values.length);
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
  for (let index = 0; index < length; index++) values[index] = scaled(FORMS[form].toRaw(integers[index]), scaling);
  return values;
}
