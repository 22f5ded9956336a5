import type { BitReader, BitWriter } from './bits.ts';

/**
 * Each number is predicted from those before it, and the error is Rice-coded with a width that follows recent errors.
 * A predictor is a running mean with a gain, or for times and counters the last step again. Sums wrap at 32 bits.
 */
const GAINS = [1, 1 / 4, 1 / 32, 1];
const LAST_STEP = 3;
const CONSTANT = 4;
/** A quotient this large is followed by the whole error instead. */
const ESCAPE = 20;
const ADAPTATION = 1 / 32;
/** The choice of predictor looks at this many numbers. */
const SAMPLE = 128;

const zigzag = (error: number): number => ((error << 1) ^ (error >> 31)) >>> 0;
const unzigzag = (code: number): number => (code >>> 1) ^ -(code & 1);
const widthFor = (usualCode: number): number => Math.max(0, 31 - Math.clz32(usualCode));
/** One outlier must not widen the codes that follow it by much. */
const adapted = (usualCode: number, code: number): number =>
  usualCode + (Math.min(code, 16 * usualCode + 16) - usualCode) * ADAPTATION;

class Predictor {
  // A field that starts as a number is changed in place. One that starts undefined boxes each new value.
  #gain = 0;
  #followsStep = false;
  #level = 0;
  next = 0;

  start(kind: number, first: number): void {
    this.#gain = GAINS[kind];
    this.#followsStep = kind === LAST_STEP;
    this.#level = first;
    this.next = first;
  }

  learn(value: number): void {
    const step = value - this.#level;
    this.#level += this.#gain * step;
    this.next = (this.#followsStep ? value + step : Math.floor(this.#level + 0.5)) | 0;
  }
}

const predictor = new Predictor();

/** The mean number of bits in a predictor's errors. */
function errorBits(series: Int32Array, kind: number): number {
  const count = Math.min(series.length, SAMPLE);
  predictor.start(kind, series[0]);
  let bits = 0;
  for (let index = 1; index < count; index++) {
    bits += 32 - Math.clz32(zigzag(series[index] - predictor.next));
    predictor.learn(series[index]);
  }
  return bits / (count - 1);
}

export function writeSeries(writer: BitWriter, series: Int32Array): void {
  if (series.length === 0) return;
  const first = series[0];
  writer.writeSized(zigzag(first));
  let alike = 1;
  while (alike < series.length && series[alike] === first) alike++;
  if (alike === series.length) {
    writer.write(CONSTANT, 3);
    return;
  }
  const costs = GAINS.map((_, kind) => errorBits(series, kind));
  const kind = costs.indexOf(Math.min(...costs));
  const usualBits = Math.min(31, Math.round(costs[kind]));
  writer.write(kind, 3);
  writer.write(usualBits, 5);

  predictor.start(kind, first);
  let usualCode = 2 ** usualBits;
  for (let index = 1; index < series.length; index++) {
    const code = zigzag(series[index] - predictor.next);
    const width = widthFor(usualCode);
    const quotient = Math.min(ESCAPE, code >>> width);
    writer.write(1 << quotient, quotient + 1);
    writer.write(code, quotient === ESCAPE ? 32 : width);
    usualCode = adapted(usualCode, code);
    predictor.learn(series[index]);
  }
}

export function readSeries(reader: BitReader, length: number): Int32Array {
  const series = new Int32Array(length);
  if (length === 0) return series;
  series[0] = unzigzag(reader.readSized());
  const kind = reader.read(3);
  if (kind === CONSTANT) return series.fill(series[0]);

  predictor.start(kind, series[0]);
  let usualCode = 2 ** reader.read(5);
  for (let index = 1; index < length; index++) {
    const width = widthFor(usualCode);
    const quotient = reader.readUnary();
    const code = quotient === ESCAPE ? reader.read(32) : ((quotient << width) | reader.read(width)) >>> 0;
    series[index] = predictor.next + unzigzag(code);
    usualCode = adapted(usualCode, code);
    predictor.learn(series[index]);
  }
  return series;
}
