// Float32 kernels of gradient descent, over whole vectors.

/** Huber's loss, summed, which is quadratic up to `knee`. Writes its gradient times `scale`. A NaN target counts as met. */
export function huberLoss(gradients: usize, outputs: usize, targets: usize, bytes: usize, knee: f32, scale: f32): f32 {
  let sum = f32x4.splat(0);
  for (let offset: usize = 0; offset < bytes; offset += 16) {
    const target = v128.load(targets + offset);
    const error = v128.and(f32x4.sub(v128.load(outputs + offset), target), f32x4.eq(target, target));
    const slope = f32x4.pmin(f32x4.pmax(error, f32x4.splat(-knee)), f32x4.splat(knee));
    sum = f32x4.add(sum, f32x4.mul(slope, f32x4.sub(error, f32x4.mul(slope, f32x4.splat(0.5)))));
    v128.store(gradients + offset, f32x4.mul(slope, f32x4.splat(scale)));
  }
  return (
    f32x4.extract_lane(sum, 0) + f32x4.extract_lane(sum, 1) + f32x4.extract_lane(sum, 2) + f32x4.extract_lane(sum, 3)
  );
}

/** One step of Adam. The caller folds both bias corrections into `rate` and `epsilon`. */
export function adamStep(
  weights: usize,
  gradients: usize,
  means: usize,
  squares: usize,
  bytes: usize,
  meanGain: f32,
  squareGain: f32,
  rate: f32,
  epsilon: f32,
): void {
  // The moments of a dead unit would decay into slow subnormal numbers.
  const negligible = f32x4.splat(1e-30);
  for (let offset: usize = 0; offset < bytes; offset += 16) {
    const gradient = v128.load(gradients + offset);
    let mean = v128.load(means + offset);
    mean = f32x4.add(mean, f32x4.mul(f32x4.splat(meanGain), f32x4.sub(gradient, mean)));
    mean = v128.and(mean, f32x4.gt(f32x4.abs(mean), negligible));
    let square = v128.load(squares + offset);
    square = f32x4.add(square, f32x4.mul(f32x4.splat(squareGain), f32x4.sub(f32x4.mul(gradient, gradient), square)));
    square = f32x4.pmax(square, negligible);
    const change = f32x4.div(f32x4.mul(f32x4.splat(rate), mean), f32x4.add(f32x4.sqrt(square), f32x4.splat(epsilon)));
    v128.store(means + offset, mean);
    v128.store(squares + offset, square);
    v128.store(weights + offset, f32x4.sub(v128.load(weights + offset), change));
  }
}
