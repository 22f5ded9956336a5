// SIMD kernels over raw pointers. The caller owns the memory, and nothing is kept from one call to the next.

const BLOCK_BYTES: usize = 128;

/** Two squared distances, less the part that is the same for every window. */
function ranks(product: v128, sum: v128, spread: v128, linear: v128, quadratic: v128): v128 {
  const level = f64x2.mul(sum, f64x2.add(linear, f64x2.mul(quadratic, sum)));
  return f64x2.add(f64x2.add(product, spread), level);
}

/**
 * One step of a streaming nearest-neighbour search by Euclidean distance, over `count` windows (a multiple of 16).
 *
 * Each of `products` becomes the one before it, plus `entering * heads`, less `leaving * tails`. Returns the index of
 * the least of `products + spreads + sums * (linear + quadratic * sums)`, or -1 if none is finite. All arrays are f64.
 */
export function slideNearest(
  products: usize,
  heads: usize,
  tails: usize,
  sums: usize,
  spreads: usize,
  count: i32,
  entering: f64,
  leaving: f64,
  linear: f64,
  quadratic: f64,
): i32 {
  const enteringLanes = f64x2.splat(entering);
  const leavingLanes = f64x2.splat(leaving);
  const linearLanes = f64x2.splat(linear);
  const quadraticLanes = f64x2.splat(quadratic);
  const before = products - 8;
  let least: f64 = Infinity;
  let leastBlock: usize = 0;
  // Backwards, so that each product is read before it is overwritten.
  let at = <usize>count * 8;
  while (at > 0) {
    const block = at - BLOCK_BYTES;
    let lanes = f64x2.splat(Infinity);
    do {
      at -= 32;
      const head = heads + at;
      const tail = tails + at;
      const highChange = f64x2.sub(
        f64x2.mul(enteringLanes, v128.load(head, 16)),
        f64x2.mul(leavingLanes, v128.load(tail, 16)),
      );
      const lowChange = f64x2.sub(f64x2.mul(enteringLanes, v128.load(head)), f64x2.mul(leavingLanes, v128.load(tail)));
      const high = f64x2.add(v128.load(before + at, 16), highChange);
      const low = f64x2.add(v128.load(before + at), lowChange);
      v128.store(products + at, high, 16);
      v128.store(products + at, low);
      const highRanks = inline.always(
        ranks(high, v128.load(sums + at, 16), v128.load(spreads + at, 16), linearLanes, quadraticLanes),
      );
      const lowRanks = inline.always(
        ranks(low, v128.load(sums + at), v128.load(spreads + at), linearLanes, quadraticLanes),
      );
      lanes = f64x2.pmin(lanes, f64x2.pmin(highRanks, lowRanks));
    } while (at > block);
    if (v128.any_true(f64x2.lt(lanes, f64x2.splat(least)))) {
      least = min(f64x2.extract_lane(lanes, 0), f64x2.extract_lane(lanes, 1));
      leastBlock = block;
    }
  }
  if (least === Infinity) return -1;
  for (at = leastBlock; at < leastBlock + BLOCK_BYTES; at += 16) {
    const pair = inline.always(
      ranks(v128.load(products + at), v128.load(sums + at), v128.load(spreads + at), linearLanes, quadraticLanes),
    );
    if (f64x2.extract_lane(pair, 0) === least) return <i32>(at >> 3);
    if (f64x2.extract_lane(pair, 1) === least) return <i32>(at >> 3) + 1;
  }
  return -1;
}
