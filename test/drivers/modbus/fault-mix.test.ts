import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ModbusLink } from '../../../drivers/modbus/link.ts';
import { RtuFraming } from '../../../drivers/modbus/rtu-framing.ts';
import { serialConnector } from '../../../drivers/ports/serial.ts';
import type { Fault } from '../../../drivers/simulator/modbus/faults.ts';
import { ModbusServer } from '../../../drivers/simulator/modbus/server.ts';
import { serveOnNewPty } from '../../../drivers/simulator/modbus/tty-server.ts';
import { scratchFolder } from '../../rigs/picket.ts';
import { virtualBus } from './virtual-bus.ts';

const TIMEOUT = 100;
const FAULTS: Fault[] = [
  { name: 'echo', rate: 0.3 },
  { name: 'late-reply', rate: 0.02, amount: 1.5 * TIMEOUT },
  { name: 'late-reply', rate: 0.005, amount: 7 * TIMEOUT },
  { name: 'duplicated-reply', rate: 0.01, amount: 0 },
  { name: 'duplicated-reply', rate: 0.01, amount: 12 },
  ...(
    [
      'noise',
      'corrupt-bytes',
      'split-frames',
      'merged-frames',
      'truncated-reply',
      'wrong-unit',
      'dropped-reply',
    ] as const
  ).map((name) => ({ name, rate: 0.02 })),
];

/** Each reply holds its unit, its address and the number of the read that was running when it was asked for. */
function witness() {
  const tally = { reads: 0, good: 0, wrong: 0 };
  const dataOf = (unitId: number, address: number, count: number) =>
    Buffer.alloc(2 * count, Uint8Array.of(16 * unitId + address, tally.reads >> 16, tally.reads >> 8, tally.reads));
  return {
    tally,
    respond(unitId: number, pdu: Buffer) {
      const data = dataOf(unitId, pdu.readUInt16BE(1), pdu.readUInt16BE(3));
      return Buffer.concat([Buffer.of(pdu[0], data.length), data]);
    },
    async readAll(link: ModbusLink, reads: number) {
      for (; tally.reads < reads; tally.reads++) {
        // Runs of like requests to one unit are the hardest case.
        const unitId = 1 + (Math.floor(tally.reads / 5) % 3);
        const address = 2 * ((tally.reads >> 1) % 3);
        const outcome = await link.read({ unitId, table: 'holding', address, count: 2 }, TIMEOUT, { retries: 1 });
        if (outcome instanceof Uint8Array) tally[dataOf(unitId, address, 2).equals(outcome) ? 'good' : 'wrong']++;
      }
    },
  };
}

test.for([
  ['RTU', 100_000, 3],
  ['RTU', 100_000, 12],
  ['ASCII', 5000, 3],
] as const)(
  'no %s value is wrong in %i reads under a mix of faults (seed %i), and most succeed',
  { timeout: 180_000 },
  async ([name, reads, seed], { annotate }) => {
    const { tally, respond, readAll } = witness();
    const faults: Fault[] = [...FAULTS, { name: 'vanishing-tty', rate: 0.0001, amount: 20 }];
    const { link, run, server, sleep } = virtualBus({ respond, faults, seed }, name === 'ASCII');
    const read = link.read.bind(link);
    // An absent port fails at once, so a poller's interval stands in here.
    link.read = async (...given) => {
      const outcome = await read(...given);
      if ('quality' in outcome) await sleep(10);
      return outcome;
    };
    await run(readAll(link, reads));
    await annotate(JSON.stringify({ ...tally, requests: server.requests }));
    expect(tally.wrong).toBe(0);
    expect(tally.good).toBeGreaterThan(0.9 * reads);
  },
);

test('no value is wrong under the same faults over a pty', { timeout: 120_000 }, async () => {
  const { tally, respond, readAll } = witness();
  const path = join(scratchFolder(), 'tty');
  // A pty takes no time. Without a delay a duplicate would trail several later replies, which RTU cannot reveal.
  const server = new ModbusServer({ link: 'modbus-rtu', respond, faults: FAULTS, seed: 4, replyDelay: 15 });
  const tty = await serveOnNewPty(server, path);
  const connect = serialConnector({ path, baud: 115_200, parity: 'none', dataBits: 8, stopBits: 1 });
  const link = new ModbusLink({ connect, framing: new RtuFraming(), characterTime: 10 / 115.2 });
  onTestFinished(() => link.close().then(tty.close));
  await readAll(link, 200);
  expect(tally.wrong).toBe(0);
  expect(tally.good).toBeGreaterThan(100);
});
