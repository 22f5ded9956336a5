import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TextBytes } from '../../../agent/export/text-bytes.ts';

const RUNS = { seed: 1, numRuns: 300 };

test('a number is written exactly as String writes it', () => {
  const decimal = fc
    .tuple(fc.oneof(fc.integer({ min: -2000, max: 2000 }), fc.maxSafeInteger()), fc.nat(9))
    .map(([digits, places]) => digits / 10 ** places);
  const edge = fc.constantFrom(-0, 1e-6, 1e-7, 999999999.999999, 1e9, 0.1 + 0.2, -1.2345678901234567e-6);
  const numbers = fc.array(fc.oneof(decimal, edge, fc.double(), fc.float()), { size: 'large' });
  const agrees = (values: number[]) => {
    const text = new TextBytes();
    for (const value of values) {
      text.number(value);
      text.add(Buffer.from(' '));
    }
    expect(String(text.take())).toBe(values.map((value) => `${value} `).join(''));
  };
  fc.assert(fc.property(numbers, agrees), RUNS);
});

test('a time is written exactly as toISOString writes it', () => {
  const agrees = (start: Date, steps: number[]) => {
    const text = new TextBytes();
    const times = steps.map((step) => start.getTime() + step / 2);
    for (const time of times) text.time(time);
    expect(String(text.take())).toBe(times.map((time) => new Date(time).toISOString()).join(''));
  };
  const dates = fc.date({ min: new Date(-1e15), max: new Date(1e15), noInvalidDate: true });
  fc.assert(fc.property(dates, fc.array(fc.nat(200_000)), agrees), RUNS);
});

test('a line longer than a chunk stays whole, and a taken chunk is not written over', () => {
  const text = new TextBytes();
  text.number(1.5);
  text.repeat(44, 500_000);
  const chunk = text.take();
  text.number(7);
  expect(String(chunk)).toBe(`1.5${','.repeat(500_000)}`);
});
