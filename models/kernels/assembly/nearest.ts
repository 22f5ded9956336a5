// SIMD kernels over raw pointers. The caller owns the memory, and nothing is kept from one call to the next.

/**
 * One step of a streaming nearest-neighbour search by Euclidean distance, over `count` lags (a multiple of 2).
 *
 * For each lag, `squares` holds the sum of squared differences between the current window and the one that lag
 * earlier, and `sums` the sum of the differences. Both move on by one sample: `entering` is compared with `heads`, and
 * `leaving` with `tails`. Returns the least of `squares - levelDiscount * sums^2 + penalties`. All arrays are f64.
 */
export function slideNearest(
  squares: usize,
  sums: usize,
  heads: usize,
  tails: usize,
  penalties: usize,
  count: i32,
  entering: f64,
  leaving: f64,
  levelDiscount: f64,
): f64 {
  const enteringLanes = f64x2.splat(entering);
  const leavingLanes = f64x2.splat(leaving);
  const discountLanes = f64x2.splat(levelDiscount);
  let nearest = f64x2.splat(Infinity);
  const end = <usize>count * 8;
  for (let offset: usize = 0; offset < end; offset += 16) {
    const gained = f64x2.sub(enteringLanes, v128.load(heads + offset));
    const lost = f64x2.sub(leavingLanes, v128.load(tails + offset));
    const change = f64x2.sub(gained, lost);
    const square = f64x2.add(v128.load(squares + offset), f64x2.mul(change, f64x2.add(gained, lost)));
    const sum = f64x2.add(v128.load(sums + offset), change);
    v128.store(squares + offset, square);
    v128.store(sums + offset, sum);
    const distance = f64x2.sub(square, f64x2.mul(discountLanes, f64x2.mul(sum, sum)));
    nearest = f64x2.pmin(nearest, f64x2.add(distance, v128.load(penalties + offset)));
  }
  return min(f64x2.extract_lane(nearest, 0), f64x2.extract_lane(nearest, 1));
}
