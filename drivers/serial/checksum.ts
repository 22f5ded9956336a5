import { crc16 } from '../modbus/crc.ts';

export const CHECKSUMS = ['xor8', 'sum8', 'negated-sum8', 'crc16-modbus', 'none'] as const;
export type Checksum = (typeof CHECKSUMS)[number];

/** In bytes. */
export const CHECKSUM_WIDTH: Readonly<Record<Checksum, number>> = {
  xor8: 1,
  sum8: 1,
  'negated-sum8': 1,
  'crc16-modbus': 2,
  none: 0,
};

export function checksumOf(kind: Checksum, bytes: Uint8Array): number {
  switch (kind) {
    case 'xor8':
      return bytes.reduce((total, byte) => total ^ byte, 0);
    case 'sum8':
      return bytes.reduce((total, byte) => total + byte, 0) & 0xff;
    case 'negated-sum8':
      return -checksumOf('sum8', bytes) & 0xff;
    case 'crc16-modbus':
      return crc16(bytes);
    case 'none':
      return 0;
  }
}
