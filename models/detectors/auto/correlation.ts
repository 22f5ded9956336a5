import type { Profile } from './profile.ts';

/** Correlations settle long before this many rows, so longer histories are sampled. */
const MOST_ROWS = 8192;
/** Added to the diagonal, so that copies of one signal can still be inverted. */
const RIDGE = 1e-6;

/** Of standardised inputs, over the rows in which both were seen. An input that never moved correlates with none. */
export function correlationsOf(profiles: readonly Profile[]): number[][] {
  const rowCount = profiles[0].tame.length;
  const count = Math.min(rowCount, MOST_ROWS);
  // Golden-ratio sampling cannot lock on to a cycle, as a fixed stride can.
  const rowAt = (index: number): number =>
    count === rowCount ? index : Math.floor((((index * (Math.sqrt(5) - 1)) / 2) % 1) * rowCount);
  const samples = profiles.map(({ tame, mean, spread }) =>
    new Float64Array(count).map((_, index) => (tame[rowAt(index)] - mean) / spread),
  );
  const matrix = profiles.map(() => profiles.map(() => 1 + RIDGE));
  for (let first = 0; first < samples.length; first++) {
    for (let second = 0; second < first; second++) {
      matrix[first][second] = matrix[second][first] = correlationOf(samples[first], samples[second]);
    }
  }
  return matrix;
}

function correlationOf(first: Float64Array, second: Float64Array): number {
  let products = 0;
  let firstSquares = 0;
  let secondSquares = 0;
  for (let row = 0; row < first.length; row++) {
    const product = first[row] * second[row];
    if (Number.isNaN(product)) continue;
    products += product;
    firstSquares += first[row] ** 2;
    secondSquares += second[row] ** 2;
  }
  return products / Math.sqrt(firstSquares * secondSquares) || 0;
}
