import { z } from 'zod';
import { seededRandom } from '../../../foundation/random.ts';
import { cleanPoints, sampleOf, scaleSchema, scalesOf } from '../../multivariate/scaling.ts';
import type { FitContext, LearningKind, Row } from '../detector.ts';
import { fitChain, guessChain } from './baum-welch.ts';
import { MOST_STATES, opening } from './chain.ts';
import { fitLoads } from './loads.ts';
import { type HmmModel, HmmScorer, type HmmState, LONGEST_STEP } from './scorer.ts';
import { type Alphabet, Symboliser, symbolCount } from './symbols.ts';
import { widthsOf } from './widths.ts';

const MOST_LOADS = 16;
const LONGEST_WINDOW = 200;
const LEAST_ROWS_PER_LOAD = 12;
/** A longer history is learnt from stretches spread evenly over it. */
const MOST_SYMBOLS = 32_768;
const STRETCH_ROWS = 1024;

const settings = z.strictObject({
  loads: z.int().min(1).max(MOST_LOADS).default(7).describe('How many load levels k-means looks for.'),
  states: z.int().min(1).max(MOST_STATES).default(7).describe('How many hidden states the Markov model has.'),
  window: z.int().min(2).max(LONGEST_WINDOW).default(10).describe('How many rows are judged together.'),
  drift: z
    .number()
    .min(0)
    .max(100)
    .default(3)
    .describe('How far an input may slowly drift unremarked, in multiples of its usual scatter. 0 follows no drift.'),
});
type Settings = z.infer<typeof settings>;

function symbolsOf(alphabet: Alphabet, rows: readonly Row[]): Int32Array {
  const symboliser = new Symboliser(alphabet);
  const stride = STRETCH_ROWS * Math.ceil(rows.length / MOST_SYMBOLS);
  const symbols: number[] = [];
  let previous = -Infinity;
  rows.forEach((row, at) => {
    const symbol = at % stride < STRETCH_ROWS ? symboliser.take(row.values) : NaN;
    if (Number.isNaN(symbol)) return;
    symboliser.follow();
    symbols.push(row.steps > LONGEST_STEP || at > previous + 1 ? opening(symbol) : symbol);
    previous = at;
  });
  return Int32Array.from(symbols);
}

function fit(rows: readonly Row[], chosen: Settings, { seed }: FitContext): HmmModel {
  const random = seededRandom(seed);
  const sample = sampleOf(rows, seed);
  const scales = scalesOf(sample);
  const loads = fitLoads(cleanPoints(sample, scales), scales, chosen.loads, random);
  const unwidened = { scales, loads, drift: chosen.drift, widths: scales.map(() => 1) };
  const alphabet = { ...unwidened, widths: widthsOf(unwidened, sample) };
  const count = symbolCount(loads.length, scales.length);
  const chain = fitChain(symbolsOf(alphabet, rows), () => guessChain(chosen.states, count, loads.length, random));
  return { ...alphabet, ...chain, window: chosen.window };
}

function parameters(inputCount: number): z.ZodType<HmmModel> {
  const perInput = z.array(z.number()).length(inputCount);
  const covariance = z.array(z.number()).length(inputCount ** 2);
  const load = z.strictObject({ centre: perInput, mean: perInput, covariance, rows: z.int().positive() });
  const perState = z
    .array(z.array(z.number().min(1e-12).max(1)))
    .min(1)
    .max(MOST_STATES);
  return z
    .strictObject({
      scales: z.array(scaleSchema).length(inputCount),
      loads: z.array(load).min(1).max(MOST_LOADS),
      drift: z.number().nonnegative(),
      widths: z.array(z.number().positive()).length(inputCount),
      transitions: perState,
      emissions: perState,
      window: z.int().min(2).max(LONGEST_WINDOW),
    })
    .refine(
      ({ loads, transitions, emissions }) =>
        transitions.every((row) => row.length === transitions.length) &&
        emissions.length === transitions.length &&
        emissions.every((row) => row.length === symbolCount(loads.length, inputCount)),
      'The Markov model does not match its states and symbols.',
    );
}

export const symbolicHmm: LearningKind<Settings, HmmModel, HmmState> = {
  name: 'symbolic-hmm',
  learns: true,
  settings,
  parameters,
  leastThreshold: 4.5,
  clearsAfter: 2,
  leastRows: ({ loads, window }) => Math.max(LEAST_ROWS_PER_LOAD * loads, 4 * window),
  fit,
  detector: (model, context) => new HmmScorer(model, context),
  summary: ({ loads, transitions, window }) => [
    `${loads.length} load levels and ${transitions.length} hidden states describe normal running, judged ${window} rows at a time.`,
  ],
};
