import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RawBatches } from '../../../agent/uplinks/telemetry/raw.ts';
import { shortNumber } from '../../../agent/uplinks/telemetry/short-number.ts';
import { SummaryBatches } from '../../../agent/uplinks/telemetry/summaries.ts';
import { memoryReadings } from '../../rigs/memory-journal.ts';

const origin = () => ({ gateway: 'ps-1', journal: 'j' });

function drain(source, readings) {
  const messages = [];
  for (let batch = source.next(1e5); batch; batch = source.next(1e5)) {
    if (batch === 'unfinished') continue;
    messages.push(...batch.pieces.map(({ payload }) => JSON.parse(payload)));
    readings.queue.acknowledge(batch.through);
  }
  return messages;
}

test('a shortened float32 is the same float32, and other values are left alone', () => {
  const sameFloat = fc.property(fc.float(), (value) => Object.is(Math.fround(shortNumber(value)), value));
  fc.assert(sameFloat, { seed: 1, numRuns: 20_000 });
  expect(shortNumber(Math.fround(4.31))).toBe(4.31);
  const exact = [0.1 + 0.2, 1_234_567.125, 2 ** 40, -0.5];
  expect(exact.map(shortNumber)).toEqual(exact);
});

test('raw readings go by column, a missing one as null, and an unsynchronised clock is marked', () => {
  const readings = memoryReadings();
  readings.add('pump', 5, { amps: 1 }, true);
  readings.add('pump', 60_000, { amps: Math.fround(4.31) });
  readings.add('pump', 61_000, { amps: Number.NaN });
  const series = [
    {
      device: 'pump',
      time: '1970-01-01T00:00:00.005Z',
      unsynchronised: true,
      offsets: [0],
      seq: [1],
      values: { amps: [1] },
    },
    {
      device: 'pump',
      time: '1970-01-01T00:01:00.000Z',
      offsets: [0, 1000],
      seq: [2, 3],
      values: { amps: [4.31, null] },
    },
  ];
  expect(drain(new RawBatches(readings.queue, origin), readings)).toEqual([{ id: 'j-1-3', ...origin(), series }]);
});

test('a summary counts no missing value, and spans an edit of the points', () => {
  const readings = memoryReadings();
  readings.add('pump', 0, { total: 1e12, dead: Number.NaN });
  readings.add('pump', 1000, { total: Number.NaN, dead: Number.NaN });
  readings.add('pump', 2000, { total: 1e12 + 1 });
  readings.add('pump', 60_000, { total: 0 });
  const [message, ...others] = drain(new SummaryBatches(readings.queue, origin, 60_000), readings);
  expect(message).toMatchObject({ from: '1970-01-01T00:00:00.000Z', to: '1970-01-01T00:01:00.000Z' });
  expect(message.points).toEqual([
    { point: 'pump.total', min: 1e12, mean: 1e12 + 0.5, max: 1e12 + 1, count: 2 },
    { point: 'pump.dead', min: null, mean: null, max: null, count: 0 },
  ]);
  expect([others, readings.cursor]).toEqual([[], 3]);
});

test('restarts and clock steps neither lose a reading nor count it twice', () => {
  const step = fc.record({ jump: fc.constantFrom(1, 3000, 3000, 50_000, -500, -90_000), restart: fc.boolean() });
  const property = fc.property(fc.array(step, { maxLength: 80, size: 'max' }), (steps) => {
    const readings = memoryReadings();
    const start = () => new SummaryBatches(readings.queue, origin, 10_000);
    let source = start();
    let time = 0;
    const messages = [...steps, { jump: 1e9, restart: true }].flatMap(({ jump, restart }) => {
      time += jump;
      readings.add('pump', time, { amps: jump });
      if (restart) source = start();
      return drain(source, readings);
    });
    expect(messages.reduce((count, { points }) => count + points[0].count, 0)).toBe(steps.length);
    readings.cursor = 0;
    expect(drain(start(), readings)).toEqual(messages);
  });
  fc.assert(property, { seed: 1 });
});
