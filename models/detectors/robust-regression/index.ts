import { z } from 'zod';
import { fitGaussian } from '../../multivariate/gaussian.ts';
import {
  cleanPoints,
  type Scale,
  sampleColumn,
  sampleOf,
  scaleSchema,
  scalesOf,
  widened,
} from '../../multivariate/scaling.ts';
import type { FitContext, LearningKind, Row } from '../detector.ts';
import { fitLine } from './line.ts';
import { type Pair, type PairsModel, PairsScorer, type PairsState } from './scorer.ts';

const LEAST_ROWS = 32;
const FEWEST_SHARED_ROWS = 16;
const MOST_PARTNERS = 10;
const MOST_LISTED = 12;
/** In spreads. An input that is computed from another leaves only rounding errors. */
const LEAST_SCALE = 1e-3;

const settings = z.strictObject({
  correlation: z
    .number()
    .gt(0)
    .max(1)
    .default(0.8)
    .describe('Two inputs form a pair if they correlate at least this well.'),
  partners: z.int().min(1).max(MOST_PARTNERS).default(3).describe('How many of its best partners each input keeps.'),
});
type Settings = z.infer<typeof settings>;
type Candidate = Pick<Pair, 'x' | 'y' | 'correlation'>;

function candidatesOf(covariance: Float64Array, size: number, chosen: Settings): Candidate[] {
  const candidates = new Map<number, Candidate>();
  for (let input = 0; input < size; input++) {
    const all = Array.from({ length: size }, (_, other) => {
      const [x, y] = [Math.min(input, other), Math.max(input, other)];
      const correlation = covariance[x * size + y] / Math.sqrt(covariance[x * size + x] * covariance[y * size + y]);
      return { x, y, correlation };
    });
    const strong = all.filter(({ x, y, correlation }) => x !== y && Math.abs(correlation) >= chosen.correlation);
    strong.sort((a, b) => Math.abs(b.correlation) - Math.abs(a.correlation));
    for (const pair of strong.slice(0, chosen.partners)) candidates.set(pair.x * size + pair.y, pair);
  }
  return [...candidates.values()];
}

function fitPair(candidate: Candidate, points: readonly Float64Array[], scales: readonly Scale[]): Pair[] {
  const shared = points.filter((point) => !Number.isNaN(point[candidate.x] + point[candidate.y]));
  if (shared.length < FEWEST_SHARED_ROWS) return [];
  const [x, y] = [sampleColumn(shared, candidate.x), sampleColumn(shared, candidate.y)];
  const stepOf = (input: number): number => scales[input].resolution / scales[input].spread;
  const leastScale = Math.max(LEAST_SCALE, stepOf(candidate.x), stepOf(candidate.y));
  const { intercept, slope, scale } = fitLine(x, y, leastScale);
  const residuals = y.map((value, row) => value - intercept - slope * x[row]);
  return slope === 0 ? [] : [{ ...candidate, intercept, slope, scale: widened(scale, residuals) }];
}

function fit(rows: readonly Row[], chosen: Settings, { inputs, seed }: FitContext): PairsModel {
  const sample = sampleOf(rows, seed);
  const scales = scalesOf(sample);
  const points = cleanPoints(sample, scales);
  const candidates = candidatesOf(fitGaussian(points, scales).covariance, scales.length, chosen);
  return {
    names: [...inputs],
    scales,
    bands: scales.map(({ spread }, input) => (spread > 0 ? widened(1, sampleColumn(points, input)) : 1)),
    pairs: candidates.flatMap((candidate) => fitPair(candidate, points, scales)),
  };
}

function summary({ pairs }: PairsModel, inputs: readonly string[]): string[] {
  if (pairs.length === 0) {
    return ['No two inputs move together closely enough to form a pair, so each is only held to its usual range.'];
  }
  const lines = pairs
    .slice(0, MOST_LISTED)
    .map(({ x, y, correlation }) => `${inputs[y]} follows ${inputs[x]} (correlation ${correlation.toFixed(2)}).`);
  if (pairs.length > MOST_LISTED) lines.push(`There are ${pairs.length} pairs in all.`);
  const alone = inputs.filter((_, input) => !pairs.some(({ x, y }) => x === input || y === input));
  if (alone.length > 0) lines.push(`With no partner, and only held to their usual range: ${alone.join(', ')}.`);
  return lines;
}

export const robustRegression: LearningKind<Settings, PairsModel, PairsState> = {
  name: 'robust-regression',
  learns: true,
  settings,
  parameters(inputCount) {
    const input = z.int().nonnegative().lt(inputCount);
    const line = { intercept: z.number(), slope: z.number(), scale: z.number().positive() };
    return z.strictObject({
      names: z.array(z.string()).length(inputCount),
      scales: z.array(scaleSchema).length(inputCount),
      bands: z.array(z.number().positive()).length(inputCount),
      pairs: z
        .array(z.strictObject({ x: input, y: input, correlation: z.number(), ...line }))
        .max(MOST_PARTNERS * inputCount),
    });
  },
  leastThreshold: 4.5,
  leastRows: () => LEAST_ROWS,
  fit,
  detector: (model, { state }) => new PairsScorer(model, state),
  summary,
};
