export const VALUE_TYPES = ['int16', 'uint16', 'int32', 'uint32', 'int64', 'uint64', 'float32', 'float64'] as const;
export type ValueType = (typeof VALUE_TYPES)[number];

/** At any width, CDAB reverses the words, BADC swaps the bytes in each word, and DCBA does both. */
export const BYTE_ORDERS = ['ABCD', 'CDAB', 'BADC', 'DCBA'] as const;
export type ByteOrder = (typeof BYTE_ORDERS)[number];

export const BYTE_WIDTH: Readonly<Record<ValueType, number>> = {
  int16: 2,
  uint16: 2,
  int32: 4,
  uint32: 4,
  int64: 8,
  uint64: 8,
  float32: 4,
  float64: 8,
};

/** Byte `i` of the big-endian value stands at `i ^ mask` on the wire, since every width is a power of two. */
export function orderMask(type: ValueType, order: ByteOrder): number {
  const reverseWords = order === 'CDAB' || order === 'DCBA' ? BYTE_WIDTH[type] - 2 : 0;
  const swapBytes = order === 'BADC' || order === 'DCBA' ? 1 : 0;
  return reverseWords | swapBytes;
}

/** The wire bytes of a raw value. An integer type rounds it, and wraps it as a device's counter would. */
export function encodeValue(value: number | bigint, type: ValueType, order: ByteOrder): Uint8Array {
  const width = BYTE_WIDTH[type];
  const view = new DataView(new ArrayBuffer(8));
  if (type === 'float32') view.setFloat32(8 - width, Number(value));
  else if (type === 'float64') view.setFloat64(0, Number(value));
  else view.setBigInt64(0, typeof value === 'bigint' ? value : BigInt(Math.round(value)));
  const mask = orderMask(type, order);
  return Uint8Array.from({ length: width }, (_, index) => view.getUint8(8 - width + (index ^ mask)));
}
