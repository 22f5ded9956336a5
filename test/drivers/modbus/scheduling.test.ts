import { expect, test } from 'vitest';
import { startPoller } from '../../../agent/polling/poller.ts';
import { type Frame, Quality } from '../../../drivers/frame.ts';
import { modbusInstrument } from '../../../drivers/modbus/instrument.ts';
import type { Fault } from '../../../drivers/simulator/modbus/faults.ts';
import { responderOf } from '../../../drivers/simulator/modbus/responder.ts';
import { virtualBus } from './virtual-bus.ts';

const PLAIN = {
  table: 'holding',
  type: 'uint16',
  order: 'ABCD',
  invert: false,
  scale: 1,
  offset: 0,
  invalid: [],
} as const;
const dead = (unitId: number): Fault => ({ name: 'dead-unit', unitId, amount: 1 });

/** Polls each unit, whose registers hold their own addresses, with the default timeout and retries. */
function site(unitIds: number[], faults: Fault[], { every = 100, addresses = [0, 1], keys = {} } = {}) {
  const respond = responderOf(new Map(unitIds.map((id) => [id, { read: (_: string, address: number) => address }])));
  const bus = virtualBus({ respond, faults });
  const { timers } = bus;
  const frames: Frame[] = [];
  const clock = { steady: () => Math.floor(timers.now()), wall: (time: number) => time, at: timers.at.bind(timers) };
  const parts = {
    clock,
    log: { debug() {}, info() {}, warn() {}, error() {} },
    onFrame: (frame: Frame) => frames.push(frame),
  };
  const points = addresses.map((address) => ({ ...PLAIN, name: `p${address}`, address }));
  const pollers = unitIds.map((unitId) =>
    startPoller(
      { name: `${unitId}`, every },
      modbusInstrument(bus.link, { unitId, every, timeout: 1000, retries: 1, points, ...keys }),
      parts,
    ),
  );
  const count = (unitId: number, quality: number, from = 0, to = Infinity) =>
    frames.filter((f) => f.device === `${unitId}` && f.quality[0] === quality && f.time >= from && f.time < to).length;
  const mendAt = (time: number) =>
    timers.at(time, () => {
      bus.server.dice.faults = [];
    });
  return { ...bus, frames, pollers, count, mendAt };
}

test.each([[[3]], [[3, 4, 5]]])(
  'dead units %j cost their neighbours under 10%, give frames, and return',
  async (ids) => {
    const { run, sleep, count, mendAt, pollers } = site([...ids, 1, 2], ids.map(dead));
    mendAt(200_000);
    await run(sleep(230_000));
    expect(count(1, Quality.good, 0, 10_000) + count(2, Quality.good, 0, 10_000)).toBeGreaterThan(180);
    expect(count(1, Quality.good, 0, 200_000) + count(2, Quality.good, 0, 200_000)).toBeGreaterThan(3600);
    expect(count(3, Quality.timeout, 10_000, 200_000)).toBe(1900);
    for (const id of ids) expect(count(id, Quality.good, 220_000)).toBeGreaterThan(50);
    expect(pollers[0].health().timeouts).toBeGreaterThan(3);
  },
);

test('a slow unit among busy neighbours is read from its first poll', async () => {
  const { run, sleep, count } = site([3, 1], [{ name: 'late-reply', unitId: 3, rate: 1, amount: 600 }]);
  await run(sleep(10_000));
  expect(count(3, Quality.timeout)).toBe(0);
  expect(count(3, Quality.good)).toBeGreaterThan(8);
});

test('an overloaded line is kept full and shared evenly', async () => {
  const { run, sleep, count, server } = site([1, 2, 3], [], { every: 10 });
  await run(sleep(20_000));
  const wireAllows = 20_000 / ((17 + 7) * (10 / 9.6));
  for (const id of [1, 2, 3]) expect(count(id, Quality.good)).toBeGreaterThan((0.9 * wireAllows) / 3);
  expect(server.wire?.violationCount).toBe(0);
});

test('a refused address costs only its own point, which is named and tried again', async () => {
  const { run, sleep, frames, mendAt, pollers } = site([1], [{ name: 'refused-address', amount: 5 }], {
    every: 1000,
    addresses: [0, 1, 4, 5, 6, 9],
  });
  mendAt(40_000);
  await run(sleep(130_000));
  expect([...frames[0].values]).toEqual([0, 1, 4, Number.NaN, 6, 9]);
  expect(frames[20].problem).toMatch(/refused holding 5 .*"p5"/);
  expect(pollers[0].health().exceptions).toBeLessThan(15);
  expect([...frames[120].values]).toEqual([0, 1, 4, 5, 6, 9]);
});

test.each<Fault>([
  { name: 'read-limit', amount: 3 },
  { name: 'refused-address', amount: 7 },
])('$name inside a merged read costs no point', async (fault) => {
  const addresses = [0, 1, 2, 3, 4, 9];
  const { run, sleep, frames } = site([1], [fault], { every: 1000, addresses });
  await run(sleep(5000));
  expect(frames.map((frame) => [...frame.values])).toEqual(Array(5).fill(addresses));
});

test("a device's read limit and pause shape its requests", async () => {
  const keys = { maxRegisters: 2, pause: 300 };
  const { run, sleep, frames } = site([1], [], { every: 5000, addresses: [0, 1, 2, 3, 4, 5], keys });
  await run(sleep(4000));
  expect([...frames[0].values]).toEqual([0, 1, 2, 3, 4, 5]);
  expect(frames[0].time).toBeGreaterThan(2 * 300);
  expect(frames[0].time).toBeLessThan(3 * 300);
});
