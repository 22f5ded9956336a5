import { expect, test } from 'vitest';
import { kindNamed } from '../../../models/detectors/kinds.ts';
import { createPipeline } from '../../../models/pipeline/pipeline.ts';
import { ruleModel } from '../../../models/pipeline/train.ts';
import { replay } from '../signals.ts';

const rule = (kind, typed, gate) =>
  ruleModel(kind, kindNamed(kind).settings.parse(typed), ['level'], { every: 1000, gate });
const trace = (model, values, options) => replay(model, [values], options).alarms.map(Number).join('');

test('a limit alarms after its delay, in a sentence with values and units', () => {
  const { alarms, messages } = replay(rule('limit', { above: 4.2, for: '30s' }), [Array(40).fill(4.31)]);
  expect(alarms.indexOf(true)).toBe(30);
  expect(messages).toEqual(['level is 4.31 m, above 4.2 m for 30 s']);
});

test('a reading just past the limit is not printed as the limit', () => {
  expect(replay(rule('limit', { below: 4.2 }), [[4.19999]]).messages).toEqual(['level is 4.19999 m, below 4.2 m']);
});

test('a good reading restarts the delay, and a lost poll does not', () => {
  const model = rule('limit', { above: 4, for: '3s' });
  expect(trace(model, [5, 5, 3, 5, 5, 5, 5])).toBe('0000001');
  expect(trace(model, [5, NaN, NaN, NaN, NaN, 5])).toBe('000001');
});

test('a long outage restarts the delay, but data that is always slow still alarms', () => {
  expect(trace(rule('limit', { above: 4, for: '3s' }), [5, 5, 5], { every: 900_000 })).toBe('001');
});

test('readings faster than the interval are not averaged', () => {
  expect(trace(rule('limit', { above: 4 }), [1, 1, 5, 1], { every: 10 })).toBe('0010');
});

test('an alarm clears only beyond the deadband', () => {
  expect(trace(rule('limit', { above: 4.2, deadband: 0.1 }), [4.3, ...Array(30).fill(4.15), 4.1])).toMatch(/^1+0$/);
});

test('with no deadband, a reading that hovers at the limit is one alarm, which clears once it stays inside', () => {
  const hovering = Array.from({ length: 50 }, (_, row) => (row % 5 ? 4.19 : 4.21));
  expect(trace(rule('limit', { above: 4.2 }), [...hovering, ...Array(20).fill(4.19)])).toMatch(/^1+0+$/);
});

test('a flickering contact is held in alarm until it is steady', () => {
  const flicker = Array.from({ length: 50 }, (_, row) => 1 - (row % 2));
  expect(trace(rule('state', { is: true }), [...flicker, ...Array(20).fill(0)])).toMatch(/^101+0+$/);
});

test('a state is true, false or a code', () => {
  expect([true, false, 7].map((is) => trace(rule('state', { is }), [0, 1, 7]))).toEqual(['011', '100', '001']);
});

test('a gate blanks each start, and holds an alarm across a stop', () => {
  const pipeline = createPipeline(rule('limit', { below: 10 }, 'running'));
  const running = [NaN, 0, 1, NaN, 1, 1, 0, 0, 1, 1, 1, 1];
  const states = running.map((gate, row) => {
    pipeline.push(1000 * row, [row < 6 ? 0 : 20], gate);
    return Number(pipeline.inAlarm);
  });
  expect(states.join('')).toBe('000001111110');
});

test('limits that cannot work are refused', () => {
  expect(() => rule('limit', {})).toThrow('needs "above", "below" or both');
  expect(() => rule('limit', { above: 1, below: 2 })).toThrow('Make "above" the higher');
  expect(() => rule('limit', { above: 2, below: 1, deadband: 0.6 })).toThrow('could never clear');
});

test('a misspelt kind gets a suggestion', () => {
  expect(() => kindNamed('limt')).toThrow('Did you mean "limit"?');
});
