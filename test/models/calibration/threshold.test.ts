import { expect, test } from 'vitest';
import { MINUTE } from '../../../foundation/duration.ts';
import { seededRandom } from '../../../foundation/random.ts';
import { calibrate } from '../../../models/calibration/threshold.ts';

const MONTH_ROWS = 2880;
const budget = { falseAlarmsPerMonth: 1, interval: 15 * MINUTE, leastThreshold: 0 };

function autocorrelatedScores(rows, seed) {
  const random = seededRandom(seed);
  let level = 0;
  return Float64Array.from({ length: rows }, () => {
    level = 0.9 * level + random.normal();
    return Math.abs(level);
  });
}

test('autocorrelated scores pass the threshold no more than twice as often as asked, nor absurdly seldom', () => {
  let episodes = 0;
  for (let site = 0; site < 20; site++) {
    const { threshold } = calibrate(autocorrelatedScores(MONTH_ROWS, site), budget);
    let lastAbove = -Infinity;
    autocorrelatedScores(12 * MONTH_ROWS, 100 + site).forEach((score, row) => {
      if (score <= threshold) return;
      if (row - lastAbove > 20) episodes++;
      lastAbove = row;
    });
  }
  expect(episodes / (20 * 12)).toBeLessThan(2);
  expect(episodes / (20 * 12)).toBeGreaterThan(0.1);
});

test('a fault among the held-out scores is reported, and hardly moves the threshold', () => {
  const scores = autocorrelatedScores(MONTH_ROWS, 1);
  const clean = calibrate(scores, budget).threshold;
  const { threshold, notes } = calibrate(scores.fill(500, 160, 170), budget);
  expect(threshold / clean).toBeCloseTo(1, 1);
  expect(notes).toEqual([expect.stringContaining('1 of 180 held-out stretches look like faults')]);
});
