import { widened } from '../../multivariate/scaling.ts';
import { finiteOf, mean, median, quantile, sortedFinite } from '../../statistics.ts';
import { type Alphabet, Symboliser } from './symbols.ts';

/** This share of a normal distribution lies within this many deviations. */
const BULK_SHARE = 0.95;
const BULK_DEVIATIONS = 1.96;
const WIDEST_FOR_CONDITIONS = 5;

/** How often neighbours share a sign, from 0 for noise to 1 for a slow wander. */
function persistenceOf(residuals: Float64Array): number {
  const agreements = residuals.subarray(1).map((value, row) => Math.sign(value * residuals[row]));
  return Math.max(0, Math.sin((Math.PI / 2) * mean(agreements)));
}

/**
 * Bands are wider for a residual that has heavy tails, or whose level wandered in training. They are wider still for a
 * condition, such as the weather: an input that the others explain less well than most, and that goes its own slow way.
 */
export function widthsOf(alphabet: Alphabet, sample: readonly Float64Array[]): number[] {
  const symboliser = new Symboliser(alphabet);
  const surprises = alphabet.scales.map(() => new Float64Array(sample.length));
  const residuals = alphabet.scales.map(() => new Float64Array(sample.length));
  sample.forEach((values, row) => {
    symboliser.take(values);
    for (let input = 0; input < surprises.length; input++) {
      surprises[input][row] = symboliser.surprises[input];
      residuals[input][row] = symboliser.residual(input);
    }
  });
  const bulkOf = (column: Float64Array): number => quantile(sortedFinite(column.map(Math.abs)), BULK_SHARE);
  const unexplained = residuals.map(bulkOf);
  const usual = median(unexplained.filter((size) => size > 0));
  return surprises.map((column, input) => {
    const judged = finiteOf(column);
    if (judged.length < 2 || !(unexplained[input] > 0)) return 1;
    const width = widened(Math.max(1, bulkOf(judged) / BULK_DEVIATIONS), judged);
    const looseness = Math.min(WIDEST_FOR_CONDITIONS, Math.max(1, unexplained[input] / usual));
    return width * (1 + (looseness - 1) * persistenceOf(judged));
  });
}
