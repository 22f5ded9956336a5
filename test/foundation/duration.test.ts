import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDuration, parseDuration } from '../../foundation/duration.ts';

test.each([
  ['500ms', 500],
  ['30 s', 30_000],
  ['15M', 900_000],
  ['1.5h', 5_400_000],
  ['1h 30min', 5_400_000],
  ['2 weeks', 1_209_600_000],
])('%s is understood', (text, span) => expect(parseDuration(text)).toBe(span));

test.each(['', '30', '1,5h', '-1s', '5 months', '1s and more', 'h'])('"%s" is not taken for a duration', (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

test('a printed duration reads back to within its rounding', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 2e9 }), (span) => {
      expect(Math.abs(parseDuration(formatDuration(span)) - span)).toBeLessThanOrEqual(span * 0.05);
    }),
    { seed: 1 },
  );
});
