import { crc16 } from '../../modbus/crc.ts';
import { LONGEST_PDU, type Message, type ServerFraming, tcpServerFraming } from '../../modbus/server/framing.ts';
import type { Link } from './links.ts';

const CRC_LENGTH = 2;
const SHORTEST_RTU = 2 + CRC_LENGTH;
const LONGEST_RTU = 1 + LONGEST_PDU + CRC_LENGTH;

/** The length of the request at `start`, where its function tells it. */
function rtuLength(bytes: Buffer, start: number): number | undefined {
  const functionCode = bytes[start + 1];
  if (functionCode >= 1 && functionCode <= 6) return 8;
  if (functionCode === 15 || functionCode === 16) return 9 + (bytes[start + 6] ?? 0);
  return undefined;
}

/** Sockets and ptys do not keep silences, so a request is found by its length and its CRC. */
const rtu: ServerFraming = {
  read(bytes) {
    const requests: Message[] = [];
    let taken = 0;
    for (let start = 0; start + SHORTEST_RTU <= bytes.length; start++) {
      const length = rtuLength(bytes, start) ?? (start === taken ? bytes.length - start : Number.POSITIVE_INFINITY);
      const end = start + length;
      if (length > LONGEST_RTU || end > bytes.length || crc16(bytes.subarray(start, end)) !== 0) continue;
      requests.push({ transactionId: 0, unitId: bytes[start], pdu: bytes.subarray(start + 1, end - CRC_LENGTH) });
      taken = end;
      start = end - 1;
    }
    return { requests, rest: bytes.subarray(Math.max(taken, bytes.length - LONGEST_RTU)) };
  },
  frame({ unitId, pdu }) {
    const frame = Buffer.concat([Buffer.of(unitId), pdu], 1 + pdu.length + CRC_LENGTH);
    frame.writeUInt16LE(crc16(frame.subarray(0, -CRC_LENGTH)), frame.length - CRC_LENGTH);
    return frame;
  },
};

const ASCII_FRAME = /:((?:[0-9a-f]{2}){3,255})\r\n/gi;
const LONGEST_ASCII = 513;

/** The LRC of a whole sound frame is 0. */
const lrc = (bytes: Buffer): number => -bytes.reduce((sum, byte) => sum + byte, 0) & 0xff;

const ascii: ServerFraming = {
  read(bytes) {
    const requests = [...bytes.toString('latin1').matchAll(ASCII_FRAME)]
      .map(([, digits]) => Buffer.from(digits, 'hex'))
      .filter((body) => lrc(body) === 0)
      .map((body) => ({ transactionId: 0, unitId: body[0], pdu: body.subarray(1, -1) }));
    return { requests, rest: bytes.subarray(Math.max(bytes.lastIndexOf('\n') + 1, bytes.length - LONGEST_ASCII)) };
  },
  frame({ unitId, pdu }) {
    const body = Buffer.concat([Buffer.of(unitId), pdu], pdu.length + 2);
    body[body.length - 1] = lrc(body);
    return Buffer.from(`:${body.toString('hex').toUpperCase()}\r\n`);
  },
};

export const SERVER_FRAMINGS: Readonly<Record<Link, ServerFraming>> = {
  'modbus-tcp': tcpServerFraming,
  'modbus-rtu': rtu,
  'modbus-ascii': ascii,
  'modbus-rtu-over-tcp': rtu,
};
