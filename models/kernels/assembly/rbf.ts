// SIMD kernels for the Gaussian (RBF) kernel. All arrays are f32, and every `count` is a multiple of 8.

/** Squared distances from `point` to `count` points that are stored one input after another. NaN inputs are skipped. */
export function rbfDistances(columns: usize, count: i32, point: usize, inputs: i32, out: usize): void {
  const end = <usize>count * 4;
  const pointEnd = point + <usize>inputs * 4;
  for (let offset: usize = 0; offset < end; offset += 32) {
    let low = f32x4.splat(0);
    let high = low;
    let column = columns + offset;
    for (let at = point; at < pointEnd; at += 4, column += end) {
      if (F32.isNaN(load<f32>(at))) continue;
      const value = v128.load32_splat(at);
      const lowStep = f32x4.sub(v128.load(column), value);
      const highStep = f32x4.sub(v128.load(column, 16), value);
      low = f32x4.add(low, f32x4.mul(lowStep, lowStep));
      high = f32x4.add(high, f32x4.mul(highStep, highStep));
    }
    v128.store(out + offset, low);
    v128.store(out + offset, high, 16);
  }
}

/** The index of the least of `values + penalties`. */
export function rbfLeast(values: usize, penalties: usize, count: i32): i32 {
  const end = <usize>count * 4;
  let least: f32 = Infinity;
  let leastLanes = f32x4.splat(least);
  let leastAt: usize = 0;
  for (let offset: usize = 0; offset < end; offset += 16) {
    const sums = f32x4.add(v128.load(values + offset), v128.load(penalties + offset));
    if (!v128.any_true(f32x4.lt(sums, leastLanes))) continue;
    for (let at = offset; at < offset + 16; at += 4) {
      const sum = load<f32>(values + at) + load<f32>(penalties + at);
      if (sum >= least) continue;
      least = sum;
      leastAt = at;
    }
    leastLanes = f32x4.splat(least);
  }
  return <i32>(leastAt >> 2);
}

/** Replaces each value by `exp(-gamma * (value - shift))`, to 3e-7, and returns the sum of those times `weights`. */
export function rbfExponentials(values: usize, weights: usize, count: i32, gamma: f32, shift: f32): f32 {
  const end = <usize>count * 4;
  const rate = f32x4.splat(-gamma * <f32>Math.LOG2E);
  const shiftLanes = f32x4.splat(shift);
  // Far above the subnormal numbers, which are slow.
  const leastPower = f32x4.splat(-60);
  // Adding 1.5 * 2^23 rounds to a whole number and leaves it in the low bits.
  const rounder = f32x4.splat(12582912);
  let sum = f32x4.splat(0);
  for (let offset: usize = 0; offset < end; offset += 16) {
    const power = f32x4.pmax(f32x4.mul(rate, f32x4.sub(v128.load(values + offset), shiftLanes)), leastPower);
    const rounded = f32x4.add(power, rounder);
    const fraction = f32x4.sub(power, f32x4.sub(rounded, rounder));
    // The Taylor series of 2^fraction.
    let series = f32x4.add(f32x4.mul(fraction, f32x4.splat(0.000154035304)), f32x4.splat(0.00133335581));
    series = f32x4.add(f32x4.mul(fraction, series), f32x4.splat(0.00961812911));
    series = f32x4.add(f32x4.mul(fraction, series), f32x4.splat(0.0555041087));
    series = f32x4.add(f32x4.mul(fraction, series), f32x4.splat(0.240226507));
    series = f32x4.add(f32x4.mul(fraction, series), f32x4.splat(<f32>Math.LN2));
    series = f32x4.add(f32x4.mul(fraction, series), f32x4.splat(1));
    const result = i32x4.add(series, i32x4.shl(rounded, 23));
    v128.store(values + offset, result);
    sum = f32x4.add(sum, f32x4.mul(result, v128.load(weights + offset)));
  }
  const lowHalf = f32x4.extract_lane(sum, 0) + f32x4.extract_lane(sum, 1);
  return lowHalf + f32x4.extract_lane(sum, 2) + f32x4.extract_lane(sum, 3);
}

/** `target += factor * source`. */
export function rbfAccumulate(target: usize, source: usize, count: i32, factor: f32): void {
  const end = <usize>count * 4;
  const factorLanes = f32x4.splat(factor);
  for (let offset: usize = 0; offset < end; offset += 16) {
    const added = f32x4.mul(factorLanes, v128.load(source + offset));
    v128.store(target + offset, f32x4.add(v128.load(target + offset), added));
  }
}
