const REVERSED_POLYNOMIAL = 0xa001;
/** Its length in bytes. */
const CRC = 2;

const REMAINDERS = Uint16Array.from({ length: 256 }, (_, byte) => {
  let remainder = byte;
  for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 ? REVERSED_POLYNOMIAL : 0);
  return remainder;
});

/** CRC-16/MODBUS. It goes on the wire low byte first, and the CRC of a whole sound frame is 0. */
export function crc16(bytes: Uint8Array, seed = 0xffff): number {
  let crc = seed;
  for (let index = 0; index < bytes.length; index++) crc = (crc >>> 8) ^ REMAINDERS[(crc ^ bytes[index]) & 0xff];
  return crc;
}

export function withCrc(body: Buffer): Buffer {
  const frame = Buffer.allocUnsafe(body.length + CRC);
  frame.set(body);
  frame.writeUInt16LE(crc16(body), body.length);
  return frame;
}
