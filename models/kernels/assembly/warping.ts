// Nearest neighbour by dynamic time warping, in f64. Eight consecutive candidates run side by side, in four vectors.

const GROUP_BYTES: usize = 64;
/** Rows between tries at giving a group up. */
const STRIDE = 8;

/** How far a sample lies outside the query's envelope, squared: one term of LB_Keogh. */
function outside(sample: v128, lower: v128, upper: v128): v128 {
  const excess = f64x2.sub(sample, f64x2.pmin(upper, f64x2.pmax(lower, sample)));
  return f64x2.mul(excess, excess);
}

/** Infinity for a barred window, otherwise 0. */
function penalty(spreads: usize): v128 {
  const endless = f64x2.splat(Infinity);
  return v128.and(endless, f64x2.eq(endless, v128.load(spreads)));
}

/**
 * Writes a pair of candidates, less their offsets, and their running LB_Keogh to `work`. Returns whether either may
 * yet beat `best`; unless `finish` is set, it stops as soon as neither can.
 */
function bound(
  samples: usize,
  offset: v128,
  barred: v128,
  envelope: usize,
  length: i32,
  best: f64,
  work: usize,
  finish: bool,
): bool {
  const limit = f64x2.sub(f64x2.splat(best), barred);
  let total = f64x2.splat(0);
  for (let row = 0; row < length; row++) {
    const sample = f64x2.sub(v128.load(samples), offset);
    total = f64x2.add(
      total,
      inline.always(outside(sample, v128.load64_splat(envelope), v128.load64_splat(envelope, 8))),
    );
    if (finish) {
      v128.store(work, sample);
      v128.store(work, total, 64);
    } else if ((row & 3) === 3 && !v128.any_true(f64x2.lt(total, limit))) return false;
    samples += 8;
    envelope += 16;
    work += 2 * GROUP_BYTES;
  }
  return v128.any_true(f64x2.lt(total, limit));
}

/** Whether the cheapest path so far, and the bound on the rows to come, leave any candidate under `best`. */
function isOpen(first: usize, end: usize, done: usize, whole: usize, best: f64): bool {
  for (let pair: usize = 0; pair < GROUP_BYTES; pair += 16) {
    let least = f64x2.splat(Infinity);
    for (let at = first + pair; at < end; at += GROUP_BYTES) least = f64x2.pmin(least, v128.load(at));
    const rest = f64x2.sub(v128.load(whole + pair, 64), v128.load(done + pair, 64));
    if (v128.any_true(f64x2.lt(f64x2.add(least, rest), f64x2.splat(best)))) return true;
  }
  return false;
}

/**
 * Warps a group, a row for each of its samples. For each column, `costs` holds the cheaper of the two ways in from the
 * row above; one past the last column it ends with the squared distances. False if the group was given up.
 */
function warp(query: usize, length: i32, band: i32, best: f64, work: usize, costs: usize): bool {
  const whole = work + <usize>(length - 1) * 2 * GROUP_BYTES;
  for (let row = 0; row < length; row++) {
    const samples = work + <usize>row * 2 * GROUP_BYTES;
    const sample0 = v128.load(samples);
    const sample1 = v128.load(samples, 16);
    const sample2 = v128.load(samples, 32);
    const sample3 = v128.load(samples, 48);
    let left0 = f64x2.splat(Infinity);
    let left1 = left0;
    let left2 = left0;
    let left3 = left0;
    const column = <usize>max(0, row - band);
    const first = costs + column * GROUP_BYTES;
    const end = costs + <usize>min(length, row + band + 1) * GROUP_BYTES;
    let facing = query + column * 8;
    let at = first;
    do {
      const value = v128.load64_splat(facing);
      left0 = inline.always(cell(at, sample0, value, left0));
      left1 = inline.always(cell(at + 16, sample1, value, left1));
      left2 = inline.always(cell(at + 32, sample2, value, left2));
      left3 = inline.always(cell(at + 48, sample3, value, left3));
      facing += 8;
      at += GROUP_BYTES;
    } while (at < end);
    v128.store(end, left0);
    v128.store(end, left1, 16);
    v128.store(end, left2, 32);
    v128.store(end, left3, 48);
    if (row % STRIDE === STRIDE - 1 && !isOpen(first, end, samples, whole, best)) return false;
  }
  return true;
}

function cell(at: usize, sample: v128, value: v128, left: v128): v128 {
  const difference = f64x2.sub(sample, value);
  const cost = f64x2.add(f64x2.mul(difference, difference), f64x2.pmin(left, v128.load(at)));
  v128.store(at, f64x2.pmin(left, cost));
  return cost;
}

/**
 * Searches `count` windows (a multiple of 8) of `reference` for one whose squared distance from `query` is under
 * `best`. Returns the start of the nearest, or of the first found under `enough`, or -1; the squared distance is left
 * at `work`, which holds 24 * (length + 1) values. Each window is first lowered by `centring` times its entry in `sums`.
 * One whose entry in `spreads` is infinite is barred. `envelope` holds the query's least and most within the band.
 */
export function warpNearest(
  reference: usize,
  sums: usize,
  spreads: usize,
  count: i32,
  centring: f64,
  query: usize,
  envelope: usize,
  length: i32,
  band: i32,
  best: f64,
  enough: f64,
  work: usize,
): i32 {
  const costs = work + <usize>length * 2 * GROUP_BYTES;
  const results = costs + <usize>length * GROUP_BYTES;
  let nearest = -1;
  for (let start = 0; start < count; start += 8) {
    const group = <usize>start * 8;
    let isHopeful = false;
    for (let at = group; at < group + GROUP_BYTES && !isHopeful; at += 16) {
      const offset = f64x2.mul(f64x2.splat(centring), v128.load(sums + at));
      isHopeful = bound(reference + at, offset, penalty(spreads + at), envelope, length, best, work, false);
    }
    if (!isHopeful) continue;
    for (let pair: usize = 0; pair < GROUP_BYTES; pair += 16) {
      const offset = f64x2.mul(f64x2.splat(centring), v128.load(sums + group + pair));
      const barred = penalty(spreads + group + pair);
      const isAlive = bound(reference + group + pair, offset, barred, envelope, length, best, work + pair, true);
      v128.store(costs + pair, isAlive ? barred : f64x2.splat(Infinity));
      for (let column = 1; column <= band; column++)
        v128.store(costs + <usize>column * GROUP_BYTES + pair, f64x2.splat(Infinity));
    }
    if (!warp(query, length, band, best, work, costs)) continue;
    for (let lane = 0; lane < 8; lane++) {
      const square = load<f64>(results + <usize>lane * 8);
      if (square >= best) continue;
      best = square;
      nearest = start + lane;
    }
    if (nearest >= 0 && best < enough) break;
  }
  store<f64>(work, best);
  return nearest;
}
