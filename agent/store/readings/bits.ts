/** Least significant bit first. */
export class BitWriter {
  #bytes = new Uint8Array(4096);
  #length = 0;
  #pending = 0;
  #pendingBits = 0;

  /** Writes the low `count` bits of `value`, up to 32. */
  write(value: number, count: number): void {
    if (count > 24) {
      this.write(value, 16);
      this.write(value >>> 16, count - 16);
      return;
    }
    if (this.#length + 4 > this.#bytes.length) {
      const grown = new Uint8Array(2 * this.#bytes.length);
      grown.set(this.#bytes);
      this.#bytes = grown;
    }
    this.#pending |= (value & ((1 << count) - 1)) << this.#pendingBits;
    for (this.#pendingBits += count; this.#pendingBits >= 8; this.#pendingBits -= 8) {
      this.#bytes[this.#length++] = this.#pending;
      this.#pending >>>= 8;
    }
  }

  /** An unsigned 32-bit number, in few bits when it is small. */
  writeSized(value: number): void {
    const size = 32 - Math.clz32(value);
    this.write(size, 6);
    this.write(value, size);
  }

  /** Pads to a whole byte, and returns how many bytes there are. */
  align(): number {
    this.write(0, -this.#pendingBits & 7);
    return this.#length;
  }

  /** Pads to a whole byte, and returns a copy of all that was written since the last call. */
  take(): Uint8Array {
    const length = this.align();
    this.#length = 0;
    return this.#bytes.slice(0, length);
  }
}

export class BitReader {
  readonly #bytes: Uint8Array;
  #position: number;

  constructor(bytes: Uint8Array, byteOffset = 0) {
    this.#bytes = bytes;
    this.#position = 8 * byteOffset;
  }

  /** Where the next whole byte starts. */
  get byteOffset(): number {
    return Math.ceil(this.#position / 8);
  }

  read(count: number): number {
    if (count > 24) return (this.read(16) | (this.read(count - 16) << 16)) >>> 0;
    const value = this.#peek() & ((1 << count) - 1);
    this.#position += count;
    return value;
  }

  readSized(): number {
    return this.read(this.read(6));
  }

  /** Counts zeros up to and including the next one bit, which comes within 24. */
  readUnary(): number {
    const bits = this.#peek();
    const zeros = 31 - Math.clz32(bits & -bits);
    this.#position += zeros + 1;
    return zeros;
  }

  /** At least the next 25 bits. */
  #peek(): number {
    const bytes = this.#bytes;
    const at = this.#position >> 3;
    return (bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >>> (this.#position & 7);
  }
}
