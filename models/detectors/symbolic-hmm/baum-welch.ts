import type { Random } from '../../../foundation/random.ts';
import { type Chain, ChainRunner, normalised } from './chain.ts';

/** Added to every count, so that nothing is impossible. */
export const PSEUDO_COUNT = 0.02;
const RESTARTS = 4;
const MOST_ITERATIONS = 50;
/** A gain in log-likelihood per symbol that is not worth another iteration. */
const TOLERANCE = 1e-5;

export interface FittedChain {
  readonly chain: Chain;
  /** Of the chain before its last update. */
  readonly logLikelihood: number;
}

export function baumWelch(first: Chain, symbols: Int32Array, iterations: number, tolerance = -Infinity): FittedChain {
  const estimate = (counts: number[]): number[] => normalised(counts.map((count) => count + PSEUDO_COUNT));
  let chain = first;
  let logLikelihood = -Infinity;
  for (let iteration = 0; iteration < iterations; iteration++) {
    const expected = new ChainRunner(chain).expect(symbols);
    const gain = (expected.logLikelihood - logLikelihood) / symbols.length;
    chain = { transitions: expected.transitions.map(estimate), emissions: expected.emissions.map(estimate) };
    logLikelihood = expected.logLikelihood;
    if (gain < tolerance) break;
  }
  return { chain, logLikelihood };
}

/** A first guess in which states last, and each favours one of the first `favoured` symbols. */
export function guessChain(states: number, alphabet: number, favoured: number, random: Random): Chain {
  const row = (length: number, favourite: number): number[] =>
    normalised(Array.from({ length }, (_, at) => 0.1 + random.uniform() + (at === favourite ? 2 * length : 0)));
  const shift = random.below(favoured);
  return {
    transitions: Array.from({ length: states }, (_, state) => row(states, state)),
    emissions: Array.from({ length: states }, (_, state) => row(alphabet, (state + shift) % favoured)),
  };
}

/** The likeliest of several fits, as Baum-Welch finds only a local optimum. */
export function fitChain(symbols: Int32Array, guess: () => Chain): Chain {
  const fits = Array.from({ length: RESTARTS }, () => baumWelch(guess(), symbols, MOST_ITERATIONS, TOLERANCE));
  return fits.reduce((best, fit) => (fit.logLikelihood > best.logLikelihood ? fit : best)).chain;
}
