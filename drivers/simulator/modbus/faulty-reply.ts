import type { Milliseconds } from '../../../foundation/duration.ts';
import { EXCEPTION_FLAG } from '../../modbus/request.ts';
import { ILLEGAL_ADDRESS, ILLEGAL_VALUE, READ_REQUEST_LENGTH } from '../../modbus/server/answer.ts';
import type { Message, ServerFraming } from '../../modbus/server/framing.ts';
import type { FaultDice } from './faults.ts';
import type { Responder } from './responder.ts';

/** Bytes that are sent together, after a pause. */
export interface Burst {
  readonly pause: Milliseconds;
  readonly bytes: Buffer;
}

/** In a reply's PDU, after the function code and the byte count. */
const DATA_AT = 2;
const MOST_RANDOM_BYTES = 8;
const UNIT_IDS = 247;
/** Far from the asked unit, so that the stranger is not taken for a neighbour that is polled too. */
const STRANGER_DISTANCE = 123;

/** What an instrument with quirks answers. */
export function faultyAnswer({ unitId, pdu }: Message, respond: Responder, dice: FaultDice): Buffer | undefined {
  const answer = respond(unitId, pdu);
  if (!answer || answer[0] & EXCEPTION_FLAG || pdu.length !== READ_REQUEST_LENGTH) return answer;
  const functionCode = pdu[0];
  const address = pdu.readUInt16BE(1);
  const count = pdu.readUInt16BE(3);
  const exception = (code: number): Buffer => Buffer.of(functionCode | EXCEPTION_FLAG, code);
  const covers = (hole: number): boolean => hole >= address && hole < address + count;
  if (dice.strikes('read-limit', unitId, (limit) => count > limit)) return exception(ILLEGAL_VALUE);
  if (dice.strikes('refused-address', unitId, covers)) return exception(ILLEGAL_ADDRESS);
  const readsRegisters = functionCode === 3 || functionCode === 4;
  return readsRegisters && dice.strikes('sentinel', unitId) ? Buffer.from(answer).fill(0xff, DATA_AT) : answer;
}

/** What a bad line makes of a reply. */
export function faultyBursts(reply: Message, framing: ServerFraming, dice: FaultDice): Burst[] {
  const { random } = dice;
  const { unitId } = reply;
  const randomBytes = (): Buffer =>
    Buffer.from(Array.from({ length: 1 + random.below(MOST_RANDOM_BYTES) }, () => random.below(256)));
  const eitherSide = (bytes: Buffer, other: Buffer): Buffer =>
    Buffer.concat(random.below(2) ? [bytes, other] : [other, bytes]);

  const frame = framing.frame(dice.strikes('wrong-unit', unitId) ? fromStranger(reply) : reply);
  if (dice.strikes('corrupt-bytes', unitId)) frame[random.below(frame.length)] ^= 1 + random.below(255);
  // Nothing follows a cut frame: without a checksum, no client could tell what followed from the missing data.
  if (dice.strikes('truncated-reply', unitId)) {
    return [{ pause: 0, bytes: frame.subarray(0, 1 + random.below(frame.length - 1)) }];
  }

  let bytes = frame;
  if (dice.strikes('merged-frames', unitId)) {
    const transactionId = reply.transactionId ^ 0x8000;
    bytes = eitherSide(bytes, framing.frame({ ...fromStranger(reply), transactionId }));
  }
  if (dice.strikes('noise', unitId)) bytes = eitherSide(bytes, randomBytes());
  if (dice.strikes('stray-bytes', unitId)) bytes = Buffer.concat([randomBytes(), bytes]);

  const splitPause = dice.roll('split-frames', unitId);
  const cut = splitPause === undefined ? bytes.length : 1 + random.below(bytes.length - 1);
  const bursts = [{ pause: 0, bytes: bytes.subarray(0, cut) }];
  if (splitPause !== undefined) bursts.push({ pause: splitPause, bytes: bytes.subarray(cut) });
  const repeatPause = dice.roll('duplicated-reply', unitId);
  if (repeatPause !== undefined) bursts.push({ pause: repeatPause, bytes: frame });
  return bursts;
}

/** A sound reply of the same shape from another unit. Its data is inverted, so that taking it shows. */
function fromStranger({ unitId, pdu, transactionId }: Message): Message {
  return {
    transactionId,
    unitId: 1 + ((unitId + STRANGER_DISTANCE) % UNIT_IDS),
    pdu: Buffer.from(pdu.map((byte, index) => (index < DATA_AT ? byte : ~byte))),
  };
}
