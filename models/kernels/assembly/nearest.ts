// SIMD kernels over raw pointers. The caller owns the memory, and nothing is kept from one call to the next.

const BLOCK_BYTES: usize = 128;

/** Two squared distances, less the part that is the same for every window. `degree` is that of the level's term. */
function ranks(product: v128, sumAt: usize, spread: v128, linear: v128, quadratic: v128, degree: i32): v128 {
  const plain = f64x2.add(product, spread);
  if (degree === 0) return plain;
  const sum = v128.load(sumAt);
  return f64x2.add(plain, f64x2.mul(sum, degree === 1 ? linear : f64x2.add(linear, f64x2.mul(quadratic, sum))));
}

function moved(before: v128, entering: v128, head: v128, leaving: v128, tail: v128): v128 {
  return f64x2.add(before, f64x2.sub(f64x2.mul(entering, head), f64x2.mul(leaving, tail)));
}

/** Inlined once for each `degree`, so that the loop holds only the terms that it needs. */
function sweep(
  products: usize,
  heads: usize,
  tails: usize,
  sums: usize,
  spreads: usize,
  count: i32,
  entering: v128,
  leaving: v128,
  linear: v128,
  quadratic: v128,
  degree: i32,
): i32 {
  const before = products - 8;
  let least = f64x2.splat(Infinity);
  let leastBlock: usize = 0;
  // Backwards, so that each product is read before it is overwritten.
  for (let at = <usize>count * 8; at > 0; ) {
    const block = at - BLOCK_BYTES;
    let lanes = least;
    do {
      at -= 64;
      const product3 = inline.always(
        moved(v128.load(before + at, 48), entering, v128.load(heads + at, 48), leaving, v128.load(tails + at, 48)),
      );
      const product2 = inline.always(
        moved(v128.load(before + at, 32), entering, v128.load(heads + at, 32), leaving, v128.load(tails + at, 32)),
      );
      const product1 = inline.always(
        moved(v128.load(before + at, 16), entering, v128.load(heads + at, 16), leaving, v128.load(tails + at, 16)),
      );
      const product0 = inline.always(
        moved(v128.load(before + at, 0), entering, v128.load(heads + at, 0), leaving, v128.load(tails + at, 0)),
      );
      v128.store(products + at, product3, 48);
      v128.store(products + at, product2, 32);
      v128.store(products + at, product1, 16);
      v128.store(products + at, product0, 0);
      const ranks3 = inline.always(
        ranks(product3, sums + at + 48, v128.load(spreads + at, 48), linear, quadratic, degree),
      );
      const ranks2 = inline.always(
        ranks(product2, sums + at + 32, v128.load(spreads + at, 32), linear, quadratic, degree),
      );
      const ranks1 = inline.always(
        ranks(product1, sums + at + 16, v128.load(spreads + at, 16), linear, quadratic, degree),
      );
      const ranks0 = inline.always(ranks(product0, sums + at, v128.load(spreads + at, 0), linear, quadratic, degree));
      lanes = f64x2.pmin(lanes, f64x2.pmin(f64x2.pmin(ranks0, ranks1), f64x2.pmin(ranks2, ranks3)));
    } while (at > block);
    if (v128.any_true(f64x2.lt(lanes, least))) {
      least = f64x2.pmin(lanes, v128.shuffle<f64>(lanes, lanes, 1, 0));
      leastBlock = block;
    }
  }
  if (f64x2.extract_lane(least, 0) === Infinity) return -1;
  for (let at = leastBlock; at < leastBlock + BLOCK_BYTES; at += 16) {
    const pair = ranks(v128.load(products + at), sums + at, v128.load(spreads + at), linear, quadratic, degree);
    const equal = i64x2.bitmask(f64x2.eq(pair, least));
    if (equal !== 0) return <i32>(at >> 3) + ctz(equal);
  }
  return -1;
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
  const gain = f64x2.splat(entering);
  const loss = f64x2.splat(leaving);
  const slope = f64x2.splat(linear);
  const bend = f64x2.splat(quadratic);
  if (quadratic !== 0)
    return inline.always(sweep(products, heads, tails, sums, spreads, count, gain, loss, slope, bend, 2));
  if (linear !== 0)
    return inline.always(sweep(products, heads, tails, sums, spreads, count, gain, loss, slope, bend, 1));
  return inline.always(sweep(products, heads, tails, sums, spreads, count, gain, loss, slope, bend, 0));
}

/**
 * Writes four sums over `length` pairs to `out`: of `left - right - origin`, of its square, of `left * right`, and of
 * `left`.
 */
export function pairSums(left: usize, right: usize, length: i32, origin: f64, out: usize): void {
  let origins = f64x2.splat(origin);
  let differences = f64x2.splat(0);
  let squares = differences;
  let products = differences;
  let lefts = differences;
  const end = <usize>length * 8;
  for (let at: usize = 0; at < end; at += 16) {
    let ours = v128.load(left + at);
    let theirs = v128.load(right + at);
    if (at + 8 === end) {
      ours = f64x2.replace_lane(ours, 1, 0);
      theirs = f64x2.replace_lane(theirs, 1, 0);
      origins = f64x2.replace_lane(origins, 1, 0);
    }
    const difference = f64x2.sub(f64x2.sub(ours, theirs), origins);
    differences = f64x2.add(differences, difference);
    squares = f64x2.add(squares, f64x2.mul(difference, difference));
    products = f64x2.add(products, f64x2.mul(ours, theirs));
    lefts = f64x2.add(lefts, ours);
  }
  v128.store(out, laneSums(differences, squares));
  v128.store(out, laneSums(products, lefts), 16);
}

function laneSums(first: v128, second: v128): v128 {
  return f64x2.add(v128.shuffle<f64>(first, second, 0, 2), v128.shuffle<f64>(first, second, 1, 3));
}

/** After one sample changed: adds `change` times the window, read backwards from `facing`, and bars `count` windows. */
export function amendProducts(products: usize, spreads: usize, facing: usize, count: i32, change: f64): void {
  for (let at: usize = 0; at < <usize>count * 8; at += 8) {
    store<f64>(products + at, load<f64>(products + at) + change * load<f64>(facing - at));
    store<f64>(spreads + at, Infinity);
  }
}
