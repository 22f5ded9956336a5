/** mqtt-packet keeps the bytes of each packet length for ever, and each holds on to a whole slab of Node's buffer pool. */
export function withoutLengthCache(source: string): string {
  return source.replace('if (num < 16384) varByteIntCache[num] = buffer', '');
}
