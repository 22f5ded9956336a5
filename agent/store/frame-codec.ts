import { Quality, type Reading } from '../../drivers/frame.ts';

/** Two bits for each value, four to a byte, say how it is kept. The values follow, little-endian. */
const MISSING = 0;
const INT16 = 1;
const FLOAT32 = 2;
const FLOAT64 = 3;
const WIDTHS = [1, 2, 4, 8];

let scratch = new DataView(new ArrayBuffer(0));

function narrowestForm(value: number): number {
  if (Object.is((value << 16) >> 16, value)) return INT16;
  return Math.fround(value) === value ? FLOAT32 : FLOAT64;
}

/** Lossless: each value in the narrowest form that holds it exactly, and a missing one as its quality. */
export function encodeReading({ values, quality }: Reading): Uint8Array {
  const count = values.length;
  if (scratch.byteLength < count * 9) scratch = new DataView(new ArrayBuffer(count * 9));
  let offset = Math.ceil(count / 4);
  let forms = 0;
  for (let index = 0; index < count; index++) {
    const value = values[index];
    const form = quality[index] === Quality.good ? narrowestForm(value) : MISSING;
    if (form === FLOAT32) scratch.setFloat32(offset, value, true);
    else if (form === INT16) scratch.setInt16(offset, value, true);
    else if (form === FLOAT64) scratch.setFloat64(offset, value, true);
    else scratch.setUint8(offset, quality[index]);
    offset += WIDTHS[form];
    forms = (index % 4 === 0 ? 0 : forms) | (form << ((index % 4) * 2));
    scratch.setUint8(index >> 2, forms);
  }
  return Buffer.from(new Uint8Array(scratch.buffer, 0, offset));
}

export function decodeReading(data: Uint8Array, count: number): Reading {
  const view = new DataView(data.buffer, data.byteOffset, data.byteLength);
  const values = new Float64Array(count);
  const quality = new Uint8Array(count);
  let offset = Math.ceil(count / 4);
  for (let index = 0; index < count; index++) {
    const form = (data[index >> 2] >> ((index % 4) * 2)) & 3;
    if (form === FLOAT32) values[index] = view.getFloat32(offset, true);
    else if (form === INT16) values[index] = view.getInt16(offset, true);
    else if (form === FLOAT64) values[index] = view.getFloat64(offset, true);
    else {
      values[index] = Number.NaN;
      quality[index] = data[offset];
    }
    offset += WIDTHS[form];
  }
  return { values, quality };
}
