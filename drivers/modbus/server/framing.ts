export interface Message {
  readonly unitId: number;
  /** The function code and its data. */
  readonly pdu: Buffer;
  /** Only Modbus TCP has one; elsewhere it is 0. */
  readonly transactionId: number;
}

export interface Reading {
  readonly requests: Message[];
  /** The bytes that may begin a request. Never longer than one frame. */
  readonly rest: Buffer;
  /** The stream is not Modbus, and has no mark by which to find the next frame. */
  readonly isLost?: boolean;
}

/** The server's side of a link. */
export interface ServerFraming {
  read(bytes: Buffer): Reading;
  frame(message: Message): Buffer;
}

export const LONGEST_PDU = 253;
const NOTHING = Buffer.alloc(0);

// The MBAP header: transaction id, protocol id, the length of what follows, unit id.
const PROTOCOL_AT = 2;
const LENGTH_AT = 4;
const UNIT_AT = 6;
const HEADER_LENGTH = 7;

export const tcpServerFraming: ServerFraming = {
  read(bytes) {
    const requests: Message[] = [];
    let rest = bytes;
    while (rest.length >= HEADER_LENGTH) {
      const pduLength = rest.readUInt16BE(LENGTH_AT) - 1;
      const isModbus = rest.readUInt16BE(PROTOCOL_AT) === 0 && pduLength >= 1 && pduLength <= LONGEST_PDU;
      if (!isModbus) return { requests, rest: NOTHING, isLost: true };
      const end = HEADER_LENGTH + pduLength;
      if (rest.length < end) break;
      const pdu = rest.subarray(HEADER_LENGTH, end);
      requests.push({ transactionId: rest.readUInt16BE(0), unitId: rest[UNIT_AT], pdu });
      rest = rest.subarray(end);
    }
    return { requests, rest };
  },
  frame({ transactionId, unitId, pdu }) {
    const frame = Buffer.concat([Buffer.alloc(HEADER_LENGTH), pdu]);
    frame.writeUInt16BE(transactionId, 0);
    frame.writeUInt16BE(pdu.length + 1, LENGTH_AT);
    frame[UNIT_AT] = unitId;
    return frame;
  },
};
