import { Quality, type Reading } from '../../../drivers/frame.ts';
import { type CodedLayout, scaled, unscaled } from './layouts.ts';

/** Two bits for each value, four to a byte, say how it is kept. The values follow, little-endian. */
const MISSING = 0;
const RAW_INT16 = 1;
const RAW_FLOAT32 = 2;
const FLOAT64 = 3;
const WIDTHS = [1, 2, 4, 8];

let scratch = new DataView(new ArrayBuffer(0));

/**
 * Lossless: each value in the narrowest form that gives it back exactly, and a missing one as its quality.
 * The next call overwrites the result.
 */
export function encodeRow({ values, quality }: Reading, { scalings }: Pick<CodedLayout, 'scalings'>): Uint8Array {
  const count = values.length;
  if (scratch.byteLength < count * 9) scratch = new DataView(new ArrayBuffer(count * 9));
  let offset = Math.ceil(count / 4);
  let forms = 0;
  for (let index = 0; index < count; index++) {
    const value = values[index];
    const raw = unscaled(value, scalings[index]);
    const short = (Math.round(raw) << 16) >> 16;
    let form = FLOAT64;
    if (quality[index] !== Quality.good) {
      form = MISSING;
      scratch.setUint8(offset, quality[index]);
    } else if (Object.is(scaled(short, scalings[index]), value)) {
      form = RAW_INT16;
      scratch.setInt16(offset, short, true);
    } else if (Object.is(scaled(Math.fround(raw), scalings[index]), value)) {
      form = RAW_FLOAT32;
      scratch.setFloat32(offset, raw, true);
    } else scratch.setFloat64(offset, value, true);
    offset += WIDTHS[form];
    forms = (index % 4 === 0 ? 0 : forms) | (form << ((index % 4) * 2));
    scratch.setUint8(index >> 2, forms);
  }
  return new Uint8Array(scratch.buffer, 0, offset);
}

/** Fills the reading from `start` on. */
export function decodeRow(
  data: Uint8Array,
  { scalings }: Pick<CodedLayout, 'scalings'>,
  { values, quality }: Reading,
  start = 0,
): void {
  const view = new DataView(data.buffer, data.byteOffset, data.byteLength);
  let offset = Math.ceil(scalings.length / 4);
  for (let index = 0; index < scalings.length; index++) {
    const form = (data[index >> 2] >> ((index % 4) * 2)) & 3;
    const at = start + index;
    if (form === RAW_FLOAT32) values[at] = scaled(view.getFloat32(offset, true), scalings[index]);
    else if (form === RAW_INT16) values[at] = scaled(view.getInt16(offset, true), scalings[index]);
    else if (form === FLOAT64) values[at] = view.getFloat64(offset, true);
    else values[at] = Number.NaN;
    quality[at] = form === MISSING ? data[offset] : Quality.good;
    offset += WIDTHS[form];
  }
}
