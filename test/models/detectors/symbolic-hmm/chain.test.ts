import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { baumWelch } from '../../../../models/detectors/symbolic-hmm/baum-welch.ts';
import { ChainRunner, opening } from '../../../../models/detectors/symbolic-hmm/chain.ts';

const cases = JSON.parse(readFileSync(new URL('hmmlearn.json', import.meta.url), 'utf8'));

describe.each<(typeof cases)[0]>(cases)('with $states states', ({ digits, lengths, iterations, first, last }) => {
  const symbols = Int32Array.from(digits, Number);
  let start = 0;
  for (const length of lengths) {
    symbols[start] = opening(symbols[start]);
    start += length;
  }

  test("likelihoods of a window, and of sequences with breaks, are hmmlearn's", () => {
    for (const { chain, whole, window } of [first, last]) {
      const runner = new ChainRunner(chain);
      expect(runner.logLikelihood(symbols)).toBeCloseTo(whole, 3);
      expect(runner.logLikelihood(symbols.subarray(0, 10))).toBeCloseTo(window, 4);
    }
  });

  test("Baum-Welch arrives at hmmlearn's probabilities", () => {
    const { chain } = baumWelch(first.chain, symbols, iterations);
    for (const part of ['transitions', 'emissions']) {
      expect(chain[part].flat()).toEqual(last.chain[part].flat().map((chance) => expect.closeTo(chance, 4)));
    }
  });
});

test('a long and most unlikely sequence does not underflow', () => {
  const runner = new ChainRunner({ transitions: [[1]], emissions: [[1 - 1e-9, 1e-9]] });
  const symbols = new Int32Array(100_000).fill(1);
  symbols[0] = opening(1);
  expect(runner.logLikelihood(symbols) / symbols.length).toBeCloseTo(Math.log(1e-9), 5);
});
