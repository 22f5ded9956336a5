import fc from 'fast-check';
import { expect, test } from 'vitest';
import { spellNumber } from '../../../agent/datafiles/number-spelling.ts';
import { spellTime } from '../../../agent/datafiles/time-spelling.ts';

const RUNS = { seed: 1, numRuns: 3000 };

test('a number reads the same in ordinary and in full-width digits', () => {
  const widened = (text: string) => text.replace(/\d/g, (digit) => String.fromCharCode(0xff10 + Number(digit)));
  const cells = fc.oneof(
    fc.stringMatching(/^-?\d{1,4}\.\d{2,4}$/),
    fc.stringMatching(/^-?\d{0,9}\.?\d{0,9}$/),
    fc.stringMatching(/^[-.01]{1,5}$/),
  );
  fc.assert(
    fc.property(cells, (cell) => void expect(spellNumber(cell)).toEqual(spellNumber(widened(cell)))),
    RUNS,
  );
});

test('an ISO time reads the same as with dots in its date', () => {
  const cells = fc.stringMatching(/^20\d\d-[01]\d-[0-3]\d[T ][0-2]\d:[0-6]\d:[0-6]\d(\.\d{3})?Z?$/);
  fc.assert(
    fc.property(cells, (cell) => void expect(spellTime(cell)).toEqual(spellTime(cell.replaceAll('-', '.')))),
    RUNS,
  );
});
