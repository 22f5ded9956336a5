import type { Socket } from 'node:net';
import { type LoopbackServer, listenOnLoopback } from '../loopback.ts';
import type { Responder } from './responder.ts';

// The MBAP header: transaction id, protocol id, the length of what follows, unit id.
const PROTOCOL_AT = 2;
const LENGTH_AT = 4;
const UNIT_AT = 6;
const HEADER_LENGTH = 7;
const LONGEST_PDU = 253;

export function serveModbusTcp(respond: Responder): Promise<LoopbackServer> {
  return listenOnLoopback((socket) => converse(socket, respond));
}

function converse(socket: Socket, respond: Responder): void {
  let unread = Buffer.alloc(0);
  socket.on('data', (bytes: Buffer) => {
    unread = Buffer.concat([unread, bytes]);
    while (unread.length >= HEADER_LENGTH) {
      const pduLength = unread.readUInt16BE(LENGTH_AT) - 1;
      const isModbus = unread.readUInt16BE(PROTOCOL_AT) === 0 && pduLength >= 1 && pduLength <= LONGEST_PDU;
      // A stream has no mark by which to find the next frame.
      if (!isModbus) socket.destroy();
      const end = HEADER_LENGTH + pduLength;
      if (!isModbus || unread.length < end) return;
      const reply = respond(unread[UNIT_AT], unread.subarray(HEADER_LENGTH, end));
      if (reply) socket.write(framed(unread.subarray(0, HEADER_LENGTH), reply));
      unread = unread.subarray(end);
    }
  });
}

function framed(requestHeader: Buffer, pdu: Buffer): Buffer {
  const frame = Buffer.concat([requestHeader, pdu]);
  frame.writeUInt16BE(pdu.length + 1, LENGTH_AT);
  return frame;
}
