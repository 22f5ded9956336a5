/**
 * Appends to the first `length` values of `signal` their Haar details, level after level. Pairs are counted from the
 * latest value, so a level of odd length leaves out its oldest. `means` is room to work in.
 */
export function appendDetails(signal: Float32Array, length: number, levels: number, means: Float32Array): void {
  let source = signal;
  let at = length;
  for (let level = 0, count = length; level < levels; level++, count >>= 1) {
    for (let pair = 0, from = count & 1; from < count; pair++, from += 2) {
      const earlier = source[from];
      const later = source[from + 1];
      signal[at++] = (earlier - later) * Math.SQRT1_2;
      means[pair] = (earlier + later) * Math.SQRT1_2;
    }
    source = means;
  }
}
