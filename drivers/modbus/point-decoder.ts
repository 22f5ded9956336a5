import { Quality, type Reading } from '../frame.ts';
import type { ModbusPoint } from './point.ts';
import { holdsBits } from './request.ts';
import { decimalScaling, type Scaling } from './scaling.ts';
import { BYTE_WIDTH, orderMask, type ValueType } from './value-codec.ts';

const WHOLE_VALUE = -1;
const HIGH_WORD = 2 ** 32;

/** Holds one value's bytes, most significant first. */
const bigEndian = new Uint8Array(8);
const view = new DataView(bigEndian.buffer);

/** Takes one point out of a reply's data. All is worked out beforehand, and decoding allocates nothing. */
export class PointDecoder {
  /** The point's place in its device's readings. */
  readonly index: number;
  readonly #type: ValueType | 'byte';
  readonly #start: number;
  readonly #width: number;
  readonly #orderMask: number;
  readonly #bit: number;
  readonly #inversion: number;
  readonly #scaling: Scaling;
  readonly #sentinels: Float64Array | undefined;

  constructor(point: ModbusPoint, index: number, firstAddress: number) {
    const distance = point.address - firstAddress;
    const isPacked = holdsBits(point.table);
    this.index = index;
    this.#type = isPacked ? 'byte' : point.type;
    this.#start = isPacked ? distance >> 3 : 2 * distance;
    this.#width = isPacked ? 1 : BYTE_WIDTH[point.type];
    this.#orderMask = isPacked ? 0 : orderMask(point.type, point.order);
    this.#bit = isPacked ? distance & 7 : (point.bit ?? WHOLE_VALUE);
    this.#inversion = point.invert ? 1 : 0;
    this.#scaling = decimalScaling(point.scale, point.offset);
    this.#sentinels = point.invalid.length > 0 ? Float64Array.from(point.invalid) : undefined;
  }

  decode(data: Uint8Array, { values, quality }: Reading): void {
    for (let byte = 0; byte < this.#width; byte++) bigEndian[byte] = data[this.#start + (byte ^ this.#orderMask)];

    let raw = 0;
    let verdict: number = Quality.good;
    switch (this.#type) {
      case 'float32':
        raw = view.getFloat32(0);
        break;
      case 'int16':
        raw = view.getInt16(0);
        break;
      case 'uint16':
        raw = view.getUint16(0);
        break;
      case 'byte':
        raw = view.getUint8(0);
        break;
      case 'int32':
        raw = view.getInt32(0);
        break;
      case 'uint32':
        raw = view.getUint32(0);
        break;
      case 'float64':
        raw = view.getFloat64(0);
        break;
      default: {
        const high = HIGH_WORD * (this.#type === 'int64' ? view.getInt32(0) : view.getUint32(0));
        const low = view.getUint32(4);
        raw = high + low;
        // This subtraction is exact, so it shows whether the sum was rounded.
        if (raw - high !== low) verdict = Quality.imprecise;
      }
    }

    const sentinels = this.#sentinels;
    if (sentinels) for (let at = 0; at < sentinels.length; at++) if (sentinels[at] === raw) verdict = Quality.invalid;

    const { multiplier, addend, divisor } = this.#scaling;
    // Typed arrays take each number at once: V8 would box one that came by either of two branches.
    if (this.#bit === WHOLE_VALUE) values[this.index] = (raw * multiplier + addend) / divisor;
    else values[this.index] = ((raw >> this.#bit) & 1) ^ this.#inversion;
    if (!Number.isFinite(values[this.index])) verdict = Quality.invalid;
    if (verdict !== Quality.good) values[this.index] = Number.NaN;
    quality[this.index] = verdict;
  }
}
