import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Counter } from '../../../agent/derived/counter.ts';
import { HOUR, MINUTE, SECOND } from '../../../foundation/duration.ts';

const UINT16 = { every: MINUTE, wrapsAt: 65_536 };
function totalOf(readings, point = UINT16) {
  const counter = new Counter(Infinity, point);
  return readings.map((value, minute) => counter.take(minute * MINUTE, value)).at(-1);
}

test.each([
  ['a rollover', [65_530, 65_534, 2, 5], 11],
  ['a rollover onto zero', [65_534, 65_535, 0, 1], 3],
  ['a reset', [500, 502, 0, 3], 5],
  ['a reset from high in the range', [60_000, 60_002, 1, 3], 5],
  ['a PLC that shows zero while it restarts', [500, 502, 0, 0, 502, 503], 3],
  ['a PLC that restarts with a slightly older count', [5000, 5002, 0, 0, 4990, 4991], 3],
  ['a count typed in', [9000, 9001, 7000, 7002], 3],
  ['jitter', [9000, 8999, 9000, 8999, 9001], 1],
  ['small counts that are reset', [1, 2, 0, 1, 2], 3],
])('%s counts nothing wrongly', (_name, readings, total) => expect(totalOf(readings)).toBe(total));

test('tips of 0.2 mm add up to round numbers', () => {
  expect(totalOf([6553.2, 6553.4, 0, 0.2], { every: MINUTE, wrapsAt: 6553.6 })).toBe(0.6);
});

test('rain that fell at some time during an outage is not put into the last hour', () => {
  const counter = new Counter(HOUR, UINT16);
  counter.take(0, 100);
  expect(counter.take(72 * HOUR, 400)).toBeNaN();
  expect(counter.take(73 * HOUR, 400)).toBe(0);
});

test('the increase over a window is true through rollovers and restarts', () => {
  const minute = fc.record({ tips: fc.integer({ min: 0, max: 40 }), restarts: fc.boolean() });
  fc.assert(
    fc.property(
      fc.integer({ min: 63_000, max: 65_000 }),
      fc.array(minute, { minLength: 100, maxLength: 200 }),
      (start, minutes) => {
        let counter = new Counter(HOUR, UINT16);
        const counts = [start];
        counter.take(0, start);
        for (const { tips, restarts } of minutes) {
          if (restarts) counter = new Counter(HOUR, UINT16, structuredClone(counter.state));
          const now = counts.push(counts.at(-1) + tips) - 1;
          expect(counter.take(now * MINUTE, counts[now] % 65_536)).toBe(counts[now] - counts[Math.max(0, now - 60)]);
        }
      },
    ),
    { seed: 7 },
  );
});

test('after a restart on a clock that is behind, the last hour is unknown rather than dry', () => {
  const counter = new Counter(HOUR, UINT16);
  counter.take(9 * HOUR, 100);
  counter.take(9 * HOUR + MINUTE, 110);
  expect(counter.take(0, 110)).toBeNaN();
  expect(counter.take(HOUR, 110)).toBe(0);
});

test('a 64-bit meter in kWh counts its single watt-hours', () => {
  expect(totalOf([1234.567, 1234.571, 1234.58], { every: MINUTE, wrapsAt: 2 ** 64 / 1000 })).toBe(0.013);
});

test.each([
  ['reset', 40_001, 0, 1],
  ['reset, and has counted on', 40_001, 3, 4],
  ['rolled over', 65_001, 200, 736],
  ['rolled over onto zero', 65_530, 0, 7],
])('after a power cut of an hour, a counter that was %s is taken as such', (_name, before, after, total) => {
  const counter = new Counter(Infinity, { every: SECOND, wrapsAt: 65_536 });
  counter.take(0, before - 1);
  counter.take(SECOND, before);
  expect(counter.take(HOUR, after)).toBe(total);
});
