import { formatQuantity } from '../../foundation/quantity.ts';
import { quantile, resolutionOf, sortedFinite } from '../../models/statistics.ts';

/** The interquartile range of a normal distribution, in standard deviations. */
const NORMAL_IQR = 1.349;
/** In spreads. */
const LEAST_MOVE = 0.5;
const WORRYING_MOVE = 3;
const MOST_DESCRIBED = 3;

/** Where an input usually stands, and how far it strays. */
export interface Level {
  readonly median: number;
  readonly spread: number;
}

/** For an input with at least one value. */
export function levelOf(values: ArrayLike<number>): Level {
  const sorted = sortedFinite(values);
  const spread = (quantile(sorted, 0.75) - quantile(sorted, 0.25)) / NORMAL_IQR;
  return { median: quantile(sorted, 0.5), spread: spread || resolutionOf(sorted) || 0 };
}

/** Sentences on how far normal has moved from the first baseline. */
export function describeDrift(
  first: readonly Level[],
  latest: readonly Level[],
  inputs: readonly { readonly name: string; readonly unit?: string }[],
): string {
  const moves = inputs
    .map(({ name, unit }, input) => {
      const from = first[input].median;
      const to = latest[input].median;
      const size = Math.abs(to - from) / first[input].spread;
      const spreads = Number.isFinite(size) ? ` (${size.toFixed(1)} times its usual spread)` : '';
      return { size, text: `${name} from ${formatQuantity(from, unit)} to ${formatQuantity(to, unit)}${spreads}` };
    })
    .filter(({ size }) => size >= LEAST_MOVE)
    .sort((a, b) => b.size - a.size);
  if (moves.length === 0) return 'Normal has not moved since the first baseline.';
  const listed = moves.slice(0, MOST_DESCRIBED).map(({ text }) => text);
  if (moves.length > MOST_DESCRIBED) listed.push(`and ${moves.length - MOST_DESCRIBED} more`);
  const advice =
    moves[0].size >= WORRYING_MOVE ? ' Check that this is the season or a known change, and not wear.' : '';
  return `Normal has moved since the first baseline: ${listed.join('; ')}.${advice}`;
}
