// Replies as a device would send them, with every register holding one given number.
import { crc16 } from '../../../drivers/modbus/crc.ts';

function body(request: Uint8Array, fill: number | 'refuse') {
  if (fill === 'refuse') return Buffer.of(request[0], request[1] | 0x80, 2);
  const length = 2 * request[5];
  const data = Buffer.alloc(length, Uint8Array.of(fill >> 8, fill));
  return Buffer.concat([Buffer.of(request[0], request[1], length), data]);
}

export function rtuReply(request: Uint8Array, fill: number | 'refuse') {
  const message = body(request, fill);
  const crc = crc16(message);
  return Buffer.concat([message, Buffer.of(crc, crc >> 8)]);
}

export function tcpReply(request: Uint8Array, fill: number | 'refuse') {
  const message = body(request.subarray(6), fill);
  return Buffer.concat([request.subarray(0, 4), Buffer.of(0, message.length), message]);
}
