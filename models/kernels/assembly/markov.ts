// Forward and backward passes of a categorical hidden Markov model. A row is 8 f32, one per state; unused states are 0.
// A symbol is an i32, and its bitwise complement where a sequence begins.

const ROW: usize = 32;
/** The likelihood is multiplied by this whenever it falls below its inverse. */
const RESCALING: f64 = 1e100;

/** Four weights times four rows of a matrix, over four columns. */
function weighted(weights: v128, matrix: usize): v128 {
  const first = f32x4.mul(v128.shuffle<f32>(weights, weights, 0, 0, 0, 0), v128.load(matrix));
  const second = f32x4.mul(v128.shuffle<f32>(weights, weights, 1, 1, 1, 1), v128.load(matrix, 32));
  const third = f32x4.mul(v128.shuffle<f32>(weights, weights, 2, 2, 2, 2), v128.load(matrix, 64));
  const fourth = f32x4.mul(v128.shuffle<f32>(weights, weights, 3, 3, 3, 3), v128.load(matrix, 96));
  return f32x4.add(f32x4.add(first, second), f32x4.add(third, fourth));
}

/**
 * The scaled forward pass. Each symbol gets two rows of `trail`, `stride` bytes after the last: the filtered state, and
 * the inverse of the symbol's probability. `out` gets two f64: the rescaled likelihood and the number of rescalings.
 */
export function markovForward(
  start: usize,
  transitions: usize,
  emissions: usize,
  symbols: usize,
  count: i32,
  trail: usize,
  stride: usize,
  out: usize,
): void {
  let low = f32x4.splat(0);
  let high = low;
  let inverse = low;
  let likelihood: f64 = 1;
  let rescalings: f64 = 0;
  for (let at = 0; at < count; at++, trail += stride) {
    let symbol = load<i32>(symbols + 4 * <usize>at);
    if (symbol < 0) {
      symbol = ~symbol;
      low = v128.load(start);
      high = v128.load(start, 16);
      inverse = f32x4.splat(1);
    } else {
      const nextLow = f32x4.add(weighted(low, transitions), weighted(high, transitions + 4 * ROW));
      high = f32x4.add(weighted(low, transitions + 16), weighted(high, transitions + 4 * ROW + 16));
      low = nextLow;
    }
    // Scaling comes one step late, so that the division runs beside the matrix product.
    const emission = emissions + ROW * <usize>symbol;
    low = f32x4.mul(f32x4.mul(low, v128.load(emission)), inverse);
    high = f32x4.mul(f32x4.mul(high, v128.load(emission, 16)), inverse);
    let sum = f32x4.add(low, high);
    sum = f32x4.add(sum, v128.shuffle<f32>(sum, sum, 2, 3, 0, 1));
    sum = f32x4.add(sum, v128.shuffle<f32>(sum, sum, 1, 0, 3, 2));
    inverse = f32x4.div(f32x4.splat(1), sum);
    v128.store(trail, f32x4.mul(low, inverse));
    v128.store(trail, f32x4.mul(high, inverse), 16);
    v128.store(trail, inverse, 32);
    likelihood *= <f64>f32x4.extract_lane(sum, 0);
    if (likelihood < 1 / RESCALING) {
      likelihood *= RESCALING;
      rescalings++;
    }
  }
  store<f64>(out, likelihood);
  store<f64>(out, rescalings, 8);
}

/**
 * The backward pass over a trail of stride 64. Adds the expected emissions to `emitted`, and to `moved` the expected
 * transitions, each still to be multiplied by its probability. `arrivals` is the transposed transition matrix.
 */
export function markovBackward(
  arrivals: usize,
  emissions: usize,
  symbols: usize,
  count: i32,
  trail: usize,
  moved: usize,
  emitted: usize,
): void {
  let low = f32x4.splat(1);
  let high = low;
  for (let at = count - 1; at >= 0; at--) {
    const marked = load<i32>(symbols + 4 * <usize>at);
    const row = ROW * <usize>(marked < 0 ? ~marked : marked);
    const filtered = trail + 2 * ROW * <usize>at;
    v128.store(emitted + row, f32x4.add(v128.load(emitted + row), f32x4.mul(low, v128.load(filtered))));
    v128.store(emitted + row, f32x4.add(v128.load(emitted + row, 16), f32x4.mul(high, v128.load(filtered, 16))), 16);
    if (marked < 0) {
      low = f32x4.splat(1);
      high = low;
      continue;
    }
    const inverse = v128.load(filtered, 32);
    const aheadLow = f32x4.mul(low, f32x4.mul(v128.load(emissions + row), inverse));
    const aheadHigh = f32x4.mul(high, f32x4.mul(v128.load(emissions + row, 16), inverse));
    low = f32x4.add(weighted(aheadLow, arrivals), weighted(aheadHigh, arrivals + 4 * ROW));
    high = f32x4.add(weighted(aheadLow, arrivals + 16), weighted(aheadHigh, arrivals + 4 * ROW + 16));
    for (let from: usize = 0; from < 8; from++) {
      const before = v128.load32_splat(filtered - 2 * ROW + 4 * from);
      const sums = moved + ROW * from;
      v128.store(sums, f32x4.add(v128.load(sums), f32x4.mul(before, aheadLow)));
      v128.store(sums, f32x4.add(v128.load(sums, 16), f32x4.mul(before, aheadHigh)), 16);
    }
  }
}
