import { expect, test } from 'vitest';
import { parseFaults } from '../../../agent/simulation/fault-options.ts';

const parse = (...texts) => parseFaults(texts, 'modbus-tcp', { 'radar-frozen': '' });

test('a fault takes an amount, a rate and a unit, in any letter case', () => {
  expect(parse('Late-Reply:2s=5%@3', 'read-limit:10', 'sentinel=.5', 'radar-frozen')).toEqual({
    bus: [
      { name: 'late-reply', amount: 2000, rate: 0.05, unitId: 3 },
      { name: 'read-limit', amount: 10 },
      { name: 'sentinel', rate: 0.5 },
    ],
    plant: ['radar-frozen'],
  });
});

test.each([
  ['late-repyl', 'Did you mean "late-reply"?'],
  ['constructor', 'no such fault'],
  ['sentinel=5', 'the rate must be'],
  ['sentinel@x', 'the unit must be'],
  ['sentinel:3', 'takes no amount'],
  ['late-reply:3', 'must be a duration'],
  ['sentinel@1=1', 'write it as'],
  ['noise', 'does not happen on modbus-tcp'],
  ['radar-frozen=0.5', 'its name alone'],
])('%s is refused with its cause', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});
