import fc from 'fast-check';
import { expect, test } from 'vitest';
import { evaluate, parseExpression } from '../../../agent/derived/expression.ts';
import { InputError } from '../../../foundation/errors.ts';

const VALUES = { 'a.x': 3, 'a.x-y': 10, 'b-2.y': 4, 'p.on': 1, 'p.off': 0, 'p.lost': NaN };
const vocabulary = { points: new Set(Object.keys(VALUES)), stateValue: (_point, state) => state.length };
const compute = (text) => evaluate(parseExpression(text, vocabulary), ({ point }) => VALUES[point]);

test.each([
  ['5.5 - a.x', 2.5],
  ['a.x-b-2.y', -1],
  ['a.x-y-1', 9],
  ['-a.x ^ 2 + 2 ^ 3 ^ 2', 503],
  ['2 ^ -1 * 1e2 / 5 / 2', 5],
  ['p.on AND NOT p.off', 1],
  ['not a.x > 5 and p.on || p.off', 1],
  ['a.x = "low"', 1],
  ['if(a.x >= 3, max(1, 7, 2), p.lost)', 7],
  ['p.lost or p.on', 1],
  ['p.lost and p.off', 0],
  ['p.lost and p.on', NaN],
  ['not p.lost', NaN],
  ['p.lost > 1', NaN],
  ['p.lost ^ 0', NaN],
  ['1 / p.off > 5', NaN],
])('%s is %d', (text, value) => expect(compute(text)).toBe(value));

test.each([
  ['a.z + 1', 'Did you mean "a.x"?'],
  ['5,2 - a.x', 'decimal point'],
  ['1 < a.x < 5', 'Join them with "and"'],
  ['(a.x + 1', 'needs ")"'],
  ['sqr(a.x)', 'Did you mean "sqrt"?'],
  ['increase(a.x)', 'needs a window'],
  ['constructor(1)', 'does not exist'],
  ['process.exit(1)', 'not defined'],
  [`${'('.repeat(500)}1`, 'nests deeper'],
])('%s is refused', (text, message) => expect(() => compute(text)).toThrow(message));

test('arithmetic agrees with JavaScript', () => {
  const { sum } = fc.letrec((tie) => ({
    term: fc.oneof(
      { maxDepth: 3 },
      fc.integer({ min: 1, max: 9 }).map(String),
      tie('sum').map((text) => `(${text})`),
    ),
    sum: fc
      .tuple(tie('term'), fc.array(fc.tuple(fc.constantFrom('+', '-', '*'), tie('term')), { maxLength: 3 }))
      .map((parts) => parts.flat(2).join(' ')),
  }));
  fc.assert(
    fc.property(sum, (text) => compute(text) === new Function(`return ${text}`)()),
    { seed: 5 },
  );
});

test('any text is parsed or refused with a message', () => {
  const piece = fc.constantFrom(
    'a.x',
    '(',
    ')',
    ',',
    '-',
    '^',
    'not',
    'and',
    '<',
    '1h',
    '2',
    '"s"',
    'increase',
    'if',
    '.',
    ' ',
    '§',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 9 }), (pieces) => {
      try {
        return typeof compute(pieces.join('')) === 'number';
      } catch (error) {
        return error instanceof InputError;
      }
    }),
    { seed: 6, numRuns: 3000 },
  );
});
