import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AsciiFraming } from '../../../drivers/modbus/ascii-framing.ts';
import { crc16 } from '../../../drivers/modbus/crc.ts';
import type { Framing } from '../../../drivers/modbus/framing.ts';
import { Messages } from '../../../drivers/modbus/messages.ts';
import type { ReadRequest } from '../../../drivers/modbus/request.ts';
import { RtuFraming } from '../../../drivers/modbus/rtu-framing.ts';
import { TcpFraming } from '../../../drivers/modbus/tcp-framing.ts';
import { LATEST_REPLY, UnansweredRequests } from '../../../drivers/modbus/unanswered.ts';
import { seededRandom } from '../../../foundation/random.ts';
import { rtuReply, tcpReply } from './replies.ts';

const READ: ReadRequest = { unitId: 1, table: 'holding', address: 0, count: 2 };
const messages = new Messages();
const send = (framing: Framing, request = READ) => framing.wrap(request, messages.build(request), 'read');

test('no RTU reply is taken for another request, whatever is late, lost, refused, echoed, damaged or split', () => {
  const random = seededRandom(7);
  const framing = new RtuFraming();
  const heldBack: Buffer[][] = [[], [], []];
  let good = 0;
  let wrong = 0;
  for (let serial = 0; serial < 30_000; serial++) {
    const wanted = { ...READ, unitId: 1 + random.below(2), address: random.below(2000), count: 1 + random.below(3) };
    const probe = framing.probeBefore(wanted);
    const request = probe ?? wanted;
    const sent = framing.wrap(request, messages.build(request), probe ? 'probe' : 'read');

    const reply = rtuReply(sent, random.below(20) === 0 ? 'refuse' : serial);
    if (random.below(30) === 0) reply[random.below(reply.length)] ^= 1 << random.below(8);
    if (random.below(20) > 0) heldBack[request.unitId].push(reply);
    const wire = random.below(3) === 0 ? [sent] : [];
    if (random.below(20) === 0) wire.push(Uint8Array.from({ length: random.below(9) }, () => random.below(256)));
    for (const held of heldBack) wire.push(...held.splice(0, random.below(5) === 0 ? random.below(2) : held.length));

    for (let rest = Buffer.concat(wire); rest.length > 0; ) {
      const length = 1 + random.below(12);
      const received = framing.receive(rest.subarray(0, length));
      rest = rest.subarray(length);
      const data = Buffer.isBuffer(received) && !probe && messages.parse(request, received);
      if (data instanceof Uint8Array) data[0] * 256 + data[1] === serial ? good++ : wrong++;
    }
  }
  expect(wrong).toBe(0);
  expect(good).toBeGreaterThan(20_000);
});

/** Sends the read, or the probe that must go first, and gives the reply that the unit would make. */
function ask(framing: Framing, fill: number, wanted = READ) {
  const probe = framing.probeBefore(wanted);
  const request = probe ?? wanted;
  return rtuReply(framing.wrap(request, messages.build(request), probe ? 'probe' : 'read'), fill);
}

test('the duplicate of a late reply settles no request whose own reply is yet to come', () => {
  const framing = new RtuFraming();
  const [read, first, second, third] = [1, 2, 3, 4].map((fill) => ask(framing, fill));
  ask(framing, 0, { ...READ, unitId: 2 });
  const fourth = ask(framing, 5, { ...READ, count: 3 });
  ask(framing, 0, { ...READ, unitId: 2 });
  for (const reply of [read, first, first]) framing.receive(reply);
  expect(framing.probeBefore({ ...READ, count: 1 })).toBeDefined();
  for (const reply of [second, third, fourth]) framing.receive(reply);
  expect(framing.probeBefore({ ...READ, count: 1 })).toBeUndefined();
});

test.each([
  ['has answered a probe is still doubted', true],
  ['has never answered a probe is read without one', false],
])('after a doubted repeat and four lost probes, a unit that %s', (_, hasAnswered) => {
  const framing = new RtuFraming();
  if (hasAnswered) {
    ask(framing, 0);
    framing.receive(ask(framing, 0));
  }
  const reply = ask(framing, 1);
  framing.receive(reply);
  ask(framing, 2);
  expect(framing.receive(reply)).toBe('repeat');
  for (let asked = 0; asked < 4; asked++) ask(framing, 3);
  expect(framing.probeBefore(READ) !== undefined).toBe(hasAnswered);
});

test('an echo is never a reply, even where it or its first bytes are a sound frame', () => {
  const lookalikeLengths = new Set<number>();
  for (let address = 0x100; address < 0x400; address++) {
    // An echo's third byte is the address's high byte, where a reply has its byte count.
    const byteCount = address >> 8;
    for (let unitId = 1; unitId <= 32; unitId++) {
      const framing = new RtuFraming();
      const echo = Buffer.from(send(framing, { unitId, table: 'coil', address, count: 8 * byteCount - (unitId % 8) }));
      if (crc16(echo.subarray(0, 5 + byteCount)) !== 0) continue;
      lookalikeLengths.add(5 + byteCount);
      expect([...echo].some((byte) => framing.receive(Buffer.of(byte)) !== 'nothing')).toBe(false);
    }
  }
  expect([...lookalikeLengths]).toEqual(expect.arrayContaining([7, 8]));
});

test('a request that was never answered is forgotten in the end', () => {
  let now = 0;
  const unanswered = new UnansweredRequests(() => now);
  unanswered.add(READ, 3, 'read');
  expect(unanswered.probeBefore(READ)).toEqual({ ...READ, count: 1 });
  now = LATEST_REPLY + 1;
  expect(unanswered.probeBefore(READ)).toBeUndefined();
});

test('a TCP id is not reused while its reply may still come', () => {
  const framing = new TcpFraming();
  const overdue = send(framing);
  let answered = 0;
  for (let serial = 1; serial < 65_536; serial++) {
    if (Buffer.isBuffer(framing.receive(tcpReply(send(framing), 1)))) answered++;
  }
  const latest = send(framing);
  expect(answered).toBe(65_535);
  expect(framing.receive(tcpReply(overdue, 1))).toBe('nothing');
  expect(framing.receive(tcpReply(latest, 2))).toBeInstanceOf(Buffer);
});

test('a stray byte anywhere in a TCP reply gives no data', () => {
  const property = fc.property(fc.nat(13), fc.nat(255), (place, stray) => {
    const framing = new TcpFraming();
    const reply = [...tcpReply(send(framing), 0x1234)];
    expect(framing.receive(Buffer.from(reply.toSpliced(place, 0, stray)))).not.toBeInstanceOf(Buffer);
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});

test.each([RtuFraming, AsciiFraming, TcpFraming])('random bytes give no reply and no error (%#)', (Kind) => {
  const property = fc.property(fc.array(fc.uint8Array({ maxLength: 300, size: 'max' })), (chunks) => {
    const framing = new Kind();
    send(framing);
    for (const chunk of chunks) expect(framing.receive(Buffer.from(chunk))).not.toBeInstanceOf(Buffer);
  });
  fc.assert(property, { seed: 5 });
});

test.each([RtuFraming, AsciiFraming, TcpFraming])('an endless frame is not kept in memory (%#)', (Kind) => {
  const random = seededRandom(6);
  const framing = new Kind();
  const start = Buffer.from(send(framing)).subarray(0, 3);
  const randomBytes = () => Buffer.from(Uint8Array.from({ length: 1000 }, () => random.below(256)));
  for (let round = 0; round < 300; round++) {
    const filler = round < 150 ? randomBytes() : Buffer.alloc(1000, 'A');
    if (framing.receive(round === 150 ? start : filler) === 'broken') framing.reset();
    expect(framing.pendingBytes).toBeLessThanOrEqual(513);
  }
});
