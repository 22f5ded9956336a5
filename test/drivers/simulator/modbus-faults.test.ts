import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BUS_FAULTS } from '../../../drivers/simulator/modbus/faults.ts';
import { SERVER_FRAMINGS } from '../../../drivers/simulator/modbus/framings.ts';
import { LINKS } from '../../../drivers/simulator/modbus/links.ts';
import { memoryConnector } from '../../../drivers/simulator/modbus/memory-connector.ts';
import { responderOf } from '../../../drivers/simulator/modbus/responder.ts';
import { ModbusServer } from '../../../drivers/simulator/modbus/server.ts';
import { VirtualTimers } from '../../../drivers/simulator/timers.ts';
import { seededRandom } from '../../../foundation/random.ts';

const unit = { read: (_table, address) => 0x100 + address };
const respond = responderOf(new Map([1, 2].map((id) => [id, unit])));
const REPLY = '010304010001013b9f';
const CHARACTER = 10_000 / 9600;

const request = (link, unitId = 1, count = 2) =>
  SERVER_FRAMINGS[link].frame({ unitId, transactionId: 7, pdu: Buffer.of(3, 0, 0, 0, count) });

function rig(options = {}) {
  const { link = 'modbus-rtu' } = options;
  const timers = new VirtualTimers();
  const server = new ModbusServer({ link, respond, timers, ...options });
  const sent = [];
  const hangUps = [];
  const { receive } = server.accept({
    send: (bytes) => sent.push({ time: timers.now(), hex: bytes.toString('hex') }),
    hangUp: (absence) => hangUps.push(absence),
  });
  /** Everything sent in answer to one request. */
  function ask(unitId, count) {
    receive(request(link, unitId, count));
    while (timers.step());
    return sent.splice(0);
  }
  return { timers, server, receive, sent, hangUps, ask };
}

const hexOf = (bursts) => bursts.map(({ hex }) => hex).join('');
const struck = (name, more) => rig({ faults: [{ name, rate: 1, ...more }] });

test.each([
  ['late-reply', (bursts) => expect(bursts).toEqual([{ time: 1500, hex: REPLY }])],
  ['echo', (bursts) => expect(hexOf(bursts)).toBe(`010300000002c40b${REPLY}`)],
  ['noise', (bursts) => expect(hexOf(bursts)).toMatch(new RegExp(`^.+${REPLY}$|^${REPLY}.+$`))],
  ['stray-bytes', (bursts) => expect(hexOf(bursts)).toMatch(new RegExp(`^.+${REPLY}$`))],
  ['corrupt-bytes', ([{ hex }]) => expect([hex.length, hex === REPLY]).toEqual([REPLY.length, false])],
  ['split-frames', (bursts) => expect([hexOf(bursts), bursts[1].time]).toEqual([REPLY, 16])],
  ['merged-frames', ([{ hex }]) => expect(hex.replace(REPLY, '')).toMatch(/^7d0304fefffefe.{4}$/)],
  ['duplicated-reply', (bursts) => expect(hexOf(bursts)).toBe(REPLY + REPLY)],
  ['truncated-reply', ([{ hex }]) => expect(REPLY).toMatch(new RegExp(`^${hex}.+`))],
  ['wrong-unit', (bursts) => expect(hexOf(bursts)).toMatch(/^7d0304fefffefe.{4}$/)],
  ['dropped-reply', (bursts) => expect(bursts).toEqual([])],
  ['sentinel', (bursts) => expect(hexOf(bursts)).toMatch(/^010304ffffffff.{4}$/)],
])('%s changes the reply of its unit alone', (name, check) => {
  const { ask } = struck(name, { unitId: 1 });
  check(ask(1));
  expect(hexOf(ask(2))).toMatch(/^02030401000101.{4}$/);
});

test('a hole and a read limit refuse only the reads that meet them', () => {
  for (const [name, exception] of [
    ['refused-address', /^018302/],
    ['read-limit', /^018303/],
  ]) {
    const { ask } = struck(name);
    expect(hexOf(ask(1, 2))).toBe(REPLY);
    expect(hexOf(ask(1, 3))).toMatch(exception);
  }
});

test.each([
  ['dead-unit', 1],
  ['silent-peer', 0],
])('%s lasts for its time', (name, neighbourReplies) => {
  const { ask, server, timers } = struck(name, { unitId: 1, amount: 500 });
  expect(ask(1)).toEqual([]);
  server.dice.faults = [];
  timers.advance(499);
  expect([ask(1).length, ask(2).length]).toEqual([0, neighbourReplies]);
  timers.advance(1);
  expect(hexOf(ask(1))).toBe(REPLY);
});

test('a late reply comes before the answer to the next request', () => {
  const { ask, server, receive } = struck('late-reply');
  receive(request('modbus-rtu'));
  server.dice.faults = [];
  expect(ask(1, 1).map(({ hex }) => hex.slice(0, 6))).toEqual(['010304', '010302']);
});

test('a dropped connection says no more, and a vanished tty cannot be opened until it returns', async () => {
  const dropped = struck('dropped-connection');
  expect([dropped.ask(), dropped.ask(), dropped.hangUps]).toEqual([[], [], [0]]);

  const { server, timers } = struck('vanishing-tty');
  const connect = memoryConnector(server);
  const losses = [];
  const listener = { onLost: (reason) => losses.push(reason) };
  (await connect(listener)).write(request('modbus-rtu'));
  timers.advance(2999);
  expect(losses).toHaveLength(1);
  await expect(connect(listener)).rejects.toThrow('does not exist');
  timers.advance(1);
  await expect(connect(listener)).resolves.toBeDefined();
});

test('a seed repeats its faults, and each strikes at about its rate', () => {
  const faults = Object.keys(BUS_FAULTS)
    .filter((name) => !/silent|dead|connection|vanishing/.test(name))
    .map((name) => ({ name, rate: 0.1 }));
  function run(seed) {
    const { ask, server } = rig({ faults, seed });
    return { heard: Array.from({ length: 3000 }, () => hexOf(ask())).join(), counts: server.dice.counts };
  }
  expect(run(1)).toEqual(run(1));
  expect(run(2).heard).not.toBe(run(1).heard);
  expect(run(1).counts.echo / 3000).toBeCloseTo(0.1, 1);
});

test('the wire paces both directions, and counts only requests that break the silence', () => {
  const { ask, server, timers } = rig({ wire: { baud: 9600 } });
  for (let turn = 0; turn < 1000; turn++) {
    expect(hexOf(ask())).toBe(REPLY);
    timers.advance(3.5 * CHARACTER);
  }
  expect(timers.now()).toBeCloseTo(1000 * (8 + 3.5 + 9 + 3.5) * CHARACTER, 3);
  ask();
  expect(server.wire.violationCount).toBe(0);
  timers.advance(3);
  ask();
  expect(server.wire.violations.map(({ silence }) => silence)).toEqual([expect.closeTo(3)]);
});

test('late timers do not add up along a reply', () => {
  const virtual = new VirtualTimers();
  const timers = { now: () => virtual.now(), at: (time, callback) => virtual.at(time + 2, callback) };
  const { receive, sent } = rig({ wire: { baud: 9600 }, replyDelay: 10, timers });
  receive(request('modbus-rtu', 1, 125));
  while (virtual.step());
  expect(hexOf(sent)).toHaveLength(2 * 255);
  expect(virtual.now()).toBeLessThanOrEqual((8 + 255) * CHARACTER + 10 + 2.001);
});

test.each(LINKS)('%s answers a request however it is split', (link) => {
  const whole = hexOf(rig({ link }).ask());
  const property = fc.property(fc.array(fc.integer({ min: 1, max: 9 })), (sizes) => {
    const { receive, sent } = rig({ link });
    let rest = Buffer.concat([request(link), request(link)]);
    for (const size of [...sizes, rest.length]) {
      receive(rest.subarray(0, size));
      rest = rest.subarray(size);
    }
    expect(hexOf(sent)).toBe(whole + whole);
  });
  fc.assert(property, { seed: 1 });
});

test.each(LINKS)('%s keeps at most one frame of random bytes, and finds the next request', (link) => {
  const random = seededRandom(3);
  const alphabets = [
    Buffer.from(':0123456789ABCDEF'),
    Buffer.of(0, 0, 1, 3, 16, 255),
    Buffer.alloc(256).map((_, i) => i),
  ];
  let rest = Buffer.alloc(0);
  for (let turn = 0; turn < 2000; turn++) {
    const alphabet = alphabets[random.below(3)];
    const junk = Buffer.alloc(random.below(700)).map(() => alphabet[random.below(alphabet.length)]);
    ({ rest } = SERVER_FRAMINGS[link].read(Buffer.concat([rest, junk])));
    expect(rest.length).toBeLessThanOrEqual(513);
  }
  const before = link === 'modbus-tcp' ? [] : [rest];
  expect(SERVER_FRAMINGS[link].read(Buffer.concat([...before, request(link)])).requests).toHaveLength(1);
});

test('a client that never waits loses requests rather than filling memory', () => {
  const { receive, timers, sent } = struck('late-reply');
  for (let turn = 0; turn < 5000; turn++) receive(request('modbus-rtu'));
  while (timers.step());
  expect(sent).toHaveLength(1024);
});
