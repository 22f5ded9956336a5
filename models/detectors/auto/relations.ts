import { Matrix, SingularValueDecomposition } from 'ml-matrix';
import { z } from 'zod';
import { formatQuantity } from '../../../foundation/quantity.ts';
import { type BandState, bandSchema, learnBand, scoreBand } from './band.ts';
import type { Member } from './member.ts';
import { isAnalogue, type Profile, profileOf } from './profile.ts';

const MOST_PARTNERS = 3;
/** A further partner must cut the unexplained variance to this share. */
const LEAST_GAIN = 0.9;
/** A relation is kept if it leaves no more than this share of the variance unexplained. */
const MOST_UNEXPLAINED = 0.2;
/** Two slow signals correlate by chance, so an input must have crossed its mean this often. */
const FEWEST_SWINGS = 8;
/** Closer than this, as in a lone pair, either input may be the faulty one. */
const CLEARLY_WORSE = 1.2;

/** An input, less the weighted sum of its partners, stays in a band. */
export function relationSchema(inputCount: number) {
  const partner = z.strictObject({
    input: z.int().nonnegative().lt(inputCount),
    name: z.string(),
    weight: z.number(),
  });
  return z.strictObject({ partners: z.array(partner).min(1).max(MOST_PARTNERS), band: bandSchema });
}
export type Relation = z.infer<ReturnType<typeof relationSchema>>;

/** Least squares on standardised inputs, taking the best further partner while one helps. */
function choosePartners(target: number, correlations: number[][]): { inputs: number[]; weights: number[] } | null {
  let best = { inputs: [] as number[], weights: [] as number[], unexplained: 1 };
  for (let size = 1; size <= MOST_PARTNERS; size++) {
    const earlier = best;
    for (let candidate = 0; candidate < correlations.length; candidate++) {
      if (candidate === target || earlier.inputs.includes(candidate)) continue;
      const inputs = [...earlier.inputs, candidate];
      const among = inputs.map((first) => inputs.map((second) => correlations[first][second]));
      const withTarget = inputs.map((input) => correlations[target][input]);
      const weights = new SingularValueDecomposition(among).solve(Matrix.columnVector(withTarget)).to1DArray();
      const unexplained = weights.reduce((rest, weight, index) => rest - weight * withTarget[index], 1);
      const helps = unexplained >= 0 && unexplained < LEAST_GAIN * earlier.unexplained;
      if (helps && unexplained < best.unexplained) best = { inputs, weights, unexplained };
    }
    if (best === earlier) break;
  }
  return best.unexplained <= MOST_UNEXPLAINED ? best : null;
}

export function learnRelation(
  target: number,
  profiles: readonly Profile[],
  correlations: number[][],
  names: readonly string[],
): Relation | null {
  const own = profiles[target];
  const chosen = isAnalogue(own) && own.swings >= FEWEST_SWINGS ? choosePartners(target, correlations) : null;
  if (!chosen) return null;
  const partners = chosen.inputs.map((input, index) => ({
    input,
    name: names[input],
    weight: (chosen.weights[index] * own.spread) / profiles[input].spread,
  }));
  const residuals = own.tame.slice();
  for (const { input, weight } of partners) {
    const { tame } = profiles[input];
    for (let row = 0; row < residuals.length; row++) residuals[row] -= weight * tame[row];
  }
  const residual = profileOf(residuals, own.memoryRows);
  if (!(residual.spread > 0 && residual.spread ** 2 <= MOST_UNEXPLAINED * own.spread ** 2)) return null;
  // An exact relation, such as a copy, is held no closer than the sensor can show, nor than a hundredth of its spread.
  const resolution = Math.max(2 * own.resolution, own.spread / 100);
  const band = learnBand({ ...residual, resolution });
  // Beside a switch, all the noise may come in the rarer state, and is then this much larger than its average.
  const widening = Math.max(
    ...chosen.inputs.map((input) => (profiles[input].isSwitch ? 1 / profiles[input].spread : 1)),
  );
  return { partners, band: { ...band, halfWidth: widening * band.halfWidth } };
}

/** Holds each input against what its partners say it should be. */
export function relationCheck(
  relations: readonly (Relation | null)[],
  states: (BandState | null)[],
  threshold: number,
): Member {
  const shares = new Float64Array(relations.length);
  const latest = new Float64Array(relations.length);
  const predicted = new Float64Array(relations.length);

  function scoreInput(input: number, worst: Float64Array): number {
    const relation = relations[input];
    const state = states[input];
    if (!relation || !state) return NaN;
    predicted[input] = 0;
    // A partner that is at fault by itself says nothing of this input.
    for (const partner of relation.partners) {
      predicted[input] += worst[partner.input] > threshold ? NaN : partner.weight * latest[partner.input];
    }
    const residual = latest[input] - predicted[input];
    if (Number.isNaN(residual) || worst[input] > threshold) return NaN;
    return scoreBand(relation.band, state, residual, threshold);
  }

  /** One faulty input breaks every relation that it is in, and its own the most. */
  function clearBystanders(): void {
    const misfit = (input: number): number => {
      const residual = latest[input] - predicted[input] - (states[input]?.centre ?? NaN);
      return Math.abs(residual) / (relations[input]?.band.halfWidth ?? NaN);
    };
    for (let input = 0; input < relations.length; input++) {
      if (!(shares[input] > threshold)) continue;
      const isCulprit = ({ input: other }: { input: number }): boolean =>
        shares[other] > threshold && misfit(other) > CLEARLY_WORSE * misfit(input);
      if (relations[input]?.partners.some(isCulprit)) shares[input] = threshold;
    }
  }

  return {
    shares,
    score(values, _steps, worst) {
      latest.set(values);
      for (let input = 0; input < relations.length; input++) shares[input] = scoreInput(input, worst);
      clearBystanders();
    },
    describe(input, { name, unit }) {
      const partners = (relations[input] as Relation).partners.map((partner) => partner.name).join(', ');
      const expected = formatQuantity(predicted[input] + (states[input] as BandState).centre, unit);
      return `${name} is ${formatQuantity(latest[input], unit)}, where ${expected} would go with ${partners} (relation)`;
    },
  };
}
