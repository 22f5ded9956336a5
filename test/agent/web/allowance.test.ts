import { expect, test } from 'vitest';
import { Allowance } from '../../../agent/web/allowance.ts';

function attempt(allowance, client, now) {
  try {
    allowance.check(client, now);
  } catch {
    return false;
  }
  allowance.spend(client, now);
  return true;
}

test('an hour of guessing holds up nobody else, and the guesser for one interval at most', () => {
  const allowance = new Allowance('guesses', 10, 1 / 6);
  let guesses = 0;
  for (let now = 0; now <= 3_600_000; now += 100) guesses += attempt(allowance, 'stranger', now);
  expect(guesses).toBe(610);
  expect(attempt(allowance, 'technician', 3_600_000)).toBe(true);
  expect(attempt(allowance, 'stranger', 3_606_000)).toBe(true);
});

test('a new address for each guess wins only a bounded number of them', () => {
  const allowance = new Allowance('guesses', 10, 1 / 6);
  const granted = Array.from({ length: 5000 }, (_, client) => attempt(allowance, String(client), 1)).filter(Boolean);
  expect(granted).toHaveLength(256 + 10);
  expect(attempt(allowance, 'technician', 61_000)).toBe(true);
});
