import { DAY, HOUR, MINUTE, SECOND } from '../../foundation/duration.ts';

const CHUNK_BYTES = 65_536;
const LONGEST_NUMBER = 25;
const CLOCK_BYTES = '00:00:00.000Z'.length;
export const [COMMA, LINE_END] = Buffer.from(',\n');
const [ZERO, POINT, MINUS, COLON, ZULU] = Buffer.from('0.-:Z');
/** Up to 9 digits and 6 decimals: no two such numbers share a double, so their digits are what `String` gives. */
const [SHORT_LIMIT, MILLION] = [1e9, 1e6];

/** Text gathered as bytes. An export is millions of short numbers, and a string for each would be most of its cost. */
export class TextBytes {
  #bytes = Buffer.allocUnsafe(2 * CHUNK_BYTES);
  #end = 0;
  #day = NaN;
  #dayText = Buffer.alloc(0);

  get isFull(): boolean {
    return this.#end >= CHUNK_BYTES;
  }

  take(): Buffer {
    const chunk = Buffer.from(this.#bytes.subarray(0, this.#end));
    this.#end = 0;
    return chunk;
  }

  add(text: Uint8Array): void {
    this.#reserve(text.length).set(text, this.#end);
    this.#end += text.length;
  }

  repeat(byte: number, count = 1): void {
    const bytes = this.#reserve(count);
    const start = this.#end;
    this.#end += count;
    if (count === 1) bytes[start] = byte;
    else Uint8Array.prototype.fill.call(bytes, byte, start, this.#end);
  }

  /** As `String` writes it. */
  number(value: number): void {
    const bytes = this.#reserve(LONGEST_NUMBER);
    const size = Math.abs(value);
    const millionths = Math.round(size * MILLION);
    if (!(size < SHORT_LIMIT) || millionths / MILLION !== size) {
      const text = String(value);
      for (let at = 0; at < text.length; at++) bytes[this.#end++] = text.charCodeAt(at);
      return;
    }
    if (value < 0) bytes[this.#end++] = MINUS;
    const whole = size | 0;
    let width = 1;
    for (let limit = 10; limit <= whole; limit *= 10) width++;
    this.#digits(whole, width);
    const fraction = (millionths - whole * MILLION) | 0;
    if (fraction === 0) return;
    bytes[this.#end++] = POINT;
    this.#digits(fraction, 6);
    while (bytes[this.#end - 1] === ZERO) this.#end--;
  }

  /** As `toISOString` writes it. */
  time(time: number): void {
    const whole = Math.trunc(time);
    const day = DAY * Math.floor(whole / DAY);
    if (day !== this.#day) this.#dayText = Buffer.from(new Date(day).toISOString().slice(0, -CLOCK_BYTES));
    this.#day = day;
    this.add(this.#dayText);
    const bytes = this.#reserve(CLOCK_BYTES);
    const clock = (whole - day) | 0;
    this.#digits(clock / HOUR, 2);
    bytes[this.#end++] = COLON;
    this.#digits((clock % HOUR) / MINUTE, 2);
    bytes[this.#end++] = COLON;
    this.#digits((clock % MINUTE) / SECOND, 2);
    bytes[this.#end++] = POINT;
    this.#digits(clock % SECOND, 3);
    bytes[this.#end++] = ZULU;
  }

  #digits(number: number, width: number): void {
    const bytes = this.#bytes;
    const start = this.#end;
    let rest = number | 0;
    for (let at = start + width - 1; at >= start; at--) {
      bytes[at] = ZERO + (rest % 10);
      rest = (rest / 10) | 0;
    }
    this.#end = start + width;
  }

  #reserve(count: number): Buffer {
    if (this.#end + count > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], 2 * (this.#end + count));
    return this.#bytes;
  }
}
