/** The finite values, in rising order. */
export function sortedFinite(values: ArrayLike<number>): Float64Array {
  return new Float64Array(values).filter(Number.isFinite).sort();
}

/** Linear interpolation between ranks, as numpy does by default. NaN if there are no values. */
export function quantile(sorted: Float64Array, share: number): number {
  if (sorted.length === 0) return NaN;
  const rank = share * (sorted.length - 1);
  const lower = sorted[Math.floor(rank)];
  return lower + (rank % 1) * (sorted[Math.ceil(rank)] - lower);
}

export function mean(values: Float64Array): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
