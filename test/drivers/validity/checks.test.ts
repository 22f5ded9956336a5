import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Quality } from '../../../drivers/frame.ts';
import { applyConditions } from '../../../drivers/validity/conditions.ts';
import { HeartbeatWatch } from '../../../drivers/validity/heartbeat.ts';

const { good, timeout, invalid, stale } = Quality;
const readingOf = (...values: number[]) => ({
  values: Float64Array.from(values),
  quality: Uint8Array.from(values, (value) => (Number.isNaN(value) ? timeout : good)),
});
const newWatch = () => new HeartbeatWatch({ name: 'tick', index: 0, within: 3000 });

test("a missing witness spreads down a chain, and the driver's reading is left alone", () => {
  const reading = readingOf(5, 1, Number.NaN);
  const chain = [0, 1].map((point) => ({ point, witness: point + 1, allowed: [1] }));
  const { values, quality } = applyConditions(chain, reading);
  expect([...quality]).toEqual([invalid, invalid, timeout]);
  expect(values.every(Number.isNaN)).toBe(true);
  expect(reading).toEqual(readingOf(5, 1, Number.NaN));
});

test('the top bit of a 32-bit status can be tested', () => {
  const conditions = [{ point: 0, witness: 1, mask: 2 ** 31, allowed: [2 ** 31] }];
  expect(applyConditions(conditions, readingOf(5, 2 ** 31 + 1)).quality[0]).toBe(good);
  expect(applyConditions(conditions, readingOf(5, 1)).quality[0]).toBe(invalid);
});

test('values are trusted from the first beat until a stall, which is a problem', () => {
  const watch = newWatch();
  const results = [1, 2, 2, 2, 2, 3].map((tick, second) => watch.apply(readingOf(tick, 9), 1000 * second));
  expect(results.map(({ quality }) => quality[1])).toEqual([stale, good, good, good, stale, good]);
  expect(results.map(({ problem }) => !!problem)).toEqual([false, false, false, false, true, false]);
  expect([...results[4].values]).toEqual([2, Number.NaN]);
});

test('whatever the link does, a good value comes from a PLC that ran within the limit', () => {
  const seconds = fc.array(fc.record({ runs: fc.boolean(), answers: fc.boolean() }), { size: 'medium' });
  const property = fc.property(seconds, (history) => {
    const watch = newWatch();
    let lastRan = -100;
    return history.every(({ runs, answers }, second) => {
      if (runs) lastRan = second;
      const { quality } = watch.apply(
        answers ? readingOf(lastRan, 9) : readingOf(Number.NaN, Number.NaN),
        1000 * second,
      );
      return quality[1] !== good || second - lastRan <= 3;
    });
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});
