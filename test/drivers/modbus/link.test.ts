import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { modbusInstrument } from '../../../drivers/modbus/instrument.ts';
import { ModbusLink } from '../../../drivers/modbus/link.ts';
import { RtuFraming } from '../../../drivers/modbus/rtu-framing.ts';
import { TcpFraming } from '../../../drivers/modbus/tcp-framing.ts';
import { characterTime, serialConnector } from '../../../drivers/ports/serial.ts';
import { tcpConnector } from '../../../drivers/ports/tcp.ts';
import { startPtyPair } from '../../rigs/pty.ts';
import { rtuReply, tcpReply } from './replies.ts';

/** Long enough for any reply that is sent; requests that get none use `BRIEF`. */
const PATIENT = 20_000;
const BRIEF = 30;

/** What the device writes back to its `serial`th request, counting from 1. */
type Device = (request: Buffer, serial: number, socket?: Socket) => Uint8Array[];

function reader(link: ModbusLink) {
  onTestFinished(() => link.close());
  return async (timeout = PATIENT, settings = {}) => {
    const outcome = await link.read({ unitId: 1, table: 'holding', address: 0, count: 2, ...settings }, timeout);
    return outcome instanceof Uint8Array ? outcome[0] * 256 + outcome[1] : outcome.quality;
  };
}

/** Calls the device once for each request of `length` bytes, however they arrive. */
function answering(length: number, device: Device) {
  let serial = 0;
  let pending = Buffer.alloc(0);
  return (bytes: Buffer, write: (reply: Buffer) => void, socket?: Socket) => {
    for (pending = Buffer.concat([pending, bytes]); pending.length >= length; pending = pending.subarray(length)) {
      const replies = device(pending.subarray(0, length), ++serial, socket);
      if (replies.length > 0) write(Buffer.concat(replies));
    }
  };
}

async function overPty(device: Device) {
  const cable = await startPtyPair();
  const line = { baud: 9600, parity: 'even', dataBits: 8, stopBits: 1 } as const;
  const answer = answering(8, device);
  const far = await serialConnector({ ...line, path: cable.instrument })(
    { onBytes: (bytes) => answer(bytes, far.write), onLost() {} },
    new AbortController().signal,
  );
  onTestFinished(far.close);
  const connect = serialConnector({ ...line, path: cable.gateway });
  const link = new ModbusLink({ connect, framing: new RtuFraming(), characterTime: characterTime(line) });
  return { link, read: reader(link) };
}

async function overTcp(device: Device) {
  const sockets: Socket[] = [];
  const answer = answering(12, device);
  const server = createServer((socket) => {
    sockets.push(socket);
    socket.on('error', () => {}).on('data', (bytes) => answer(bytes, (reply) => socket.write(reply), socket));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const connect = tcpConnector({ host: '127.0.0.1', port: (server.address() as AddressInfo).port });
  const link = new ModbusLink({ connect, framing: new TcpFraming() });
  return { link, sockets, read: reader(link) };
}

describe.each([
  { name: 'RTU', over: overPty, reply: rtuReply, addressAt: 2 },
  { name: 'TCP', over: overTcp, reply: tcpReply, addressAt: 8 },
])('over $name', ({ over, reply, addressAt }) => {
  const addressOf = (request: Buffer) => request.readUInt16BE(addressAt);

  test("a late reply is never taken for the next request's", async () => {
    let late: Buffer[] = [];
    const { read } = await over((request) => {
      const replies = [...late.splice(0), reply(request, addressOf(request))];
      if (addressOf(request) !== 1) return replies;
      late = replies;
      return [];
    });
    expect(await read(PATIENT, { address: 9 })).toBe(9);
    expect(await read(BRIEF, { address: 1 })).toBe('timeout');
    for (const address of [2, 3, 4]) expect(await read(PATIENT, { address })).toBe(address);
  });

  test('requests made at once each get their own data', async () => {
    const { read } = await over((request) => [reply(request, addressOf(request))]);
    expect(await Promise.all([1, 2, 3].map((address) => read(PATIENT, { address })))).toEqual([1, 2, 3]);
  });

  test('closing settles the request on the wire and those behind it', async () => {
    const heard = Promise.withResolvers<void>();
    const { link, read } = await over(() => {
      heard.resolve();
      return [];
    });
    const reads = Promise.all([read(), read()]);
    await heard.promise;
    await link.close();
    expect(await reads).toEqual(['no-link', 'no-link']);
  });
});

test('an RTU unit that refuses probes is read again after several lost replies', async () => {
  const { read } = await overPty((request) => {
    if (request[3] === 1) return [];
    return [rtuReply(request, request[5] === 2 ? 7 : 'refuse')];
  });
  expect(await read()).toBe(7);
  expect(await read(BRIEF, { address: 1, count: 4 })).toBe('timeout');
  expect(await read(BRIEF, { address: 1 })).toBe('timeout');
  expect(await read()).toBe(7);
});

test('an RTU reply is found behind an echo and noise', async () => {
  const { read } = await overPty((request, serial) => [request, Buffer.of(0, 0xff), rtuReply(request, serial)]);
  expect([await read(), await read()]).toEqual([1, 2]);
});

test('3.5 characters of silence precede each RTU request', async () => {
  const times: number[] = [];
  const { read } = await overPty((request) => {
    times.push(performance.now());
    return [rtuReply(request, 1)];
  });
  for (let count = 0; count < 20; count++) await read();
  expect(Math.min(...times.slice(1).map((time, index) => time - times[index]))).toBeGreaterThanOrEqual(4.01);
});

test.each([
  ['a stray byte', (request: Buffer) => [Buffer.of(0x55), tcpReply(request, 1)]],
  ['a short reply', (request: Buffer) => [tcpReply(Buffer.from(request).fill(1, 11), 1)]],
  ['a wrong byte count', (request: Buffer) => [tcpReply(request, 1).fill(2, 8, 9)]],
  ["another unit's exception", (request: Buffer) => [tcpReply(request, 'refuse').fill(9, 6, 7)]],
  ['an echo', (request: Buffer) => [request]],
])('%s on TCP costs one read', async (_name, fault) => {
  const { read } = await overTcp((request, serial) => (serial === 1 ? fault(request) : [tcpReply(request, serial)]));
  expect([await read(), await read()]).toEqual(['bad-reply', 2]);
});

test('a connection that the device has dropped costs no read', async () => {
  const { read } = await overTcp((request, serial, socket) => {
    if (serial !== 2) return [tcpReply(request, serial)];
    socket?.resetAndDestroy();
    return [];
  });
  expect([await read(), await read()]).toEqual([1, 3]);
});

test('a dead unit keeps the shared connection, and a wholly silent one is replaced', async () => {
  let deaf: Socket | undefined;
  const { read, sockets } = await overTcp((request, _serial, socket) =>
    request[6] === 1 && socket !== deaf ? [tcpReply(request, 5)] : [],
  );
  expect(await read()).toBe(5);
  for (let count = 0; count < 4; count++) expect(await read(BRIEF, { unitId: 2 })).toBe('timeout');
  expect([await read(), sockets.length]).toEqual([5, 1]);
  deaf = sockets[0];
  for (const unitId of [1, 2, 1, 2]) expect(await read(BRIEF, { unitId })).toBe('timeout');
  expect([await read(), sockets.length]).toEqual([5, 2]);
});

test('a read that the device ignores does not starve its other reads', async () => {
  const { link } = await overTcp((request) => (request[9] === 0 ? [] : [tcpReply(request, 5)]));
  const plain = { table: 'holding', type: 'uint16', order: 'ABCD', invert: false, scale: 1, offset: 0 } as const;
  const points = [0, 10].map((address) => ({ ...plain, name: `p${address}`, address, invalid: [] }));
  const instrument = modbusInstrument(link, { unitId: 1, timeout: 300, maxGap: 0, points });
  expect((await instrument.poll()).problem).toBe('no reply from unit 1 within 300 ms');
  expect([...(await instrument.poll()).values]).toEqual([Number.NaN, 5]);
});
