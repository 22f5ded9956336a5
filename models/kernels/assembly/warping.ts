// Nearest neighbour by dynamic time warping. A group of consecutive candidates runs side by side, in four vectors:
// sixteen in f32 to rule candidates out, with a margin for its rounding, then eight in f64 for any that are left.

const GROUP_BYTES: usize = 64;
/** Rows between tries at giving a group up. */
const STRIDE = 16;
/** Above the rounding of f32: of a sum along the longest path, and of one difference against the query's size. */
const SUM_MARGIN = 2e-4;
const SAMPLE_MARGIN = 2.4e-7;

function splat<T>(value: f64): v128 {
  return sizeof<T>() === 4 ? f32x4.splat(<f32>value) : f64x2.splat(value);
}

/** One vector from two of f64: all four values in f32, or the first two as they are. */
function pack<T>(low: v128, high: v128): v128 {
  if (sizeof<T>() === 8) return low;
  return v128.shuffle<f64>(f32x4.demote_f64x2_zero(low), f32x4.demote_f64x2_zero(high), 0, 2);
}

/** Infinity for a barred window, otherwise 0. */
function penalty<T>(spreads: usize): v128 {
  const endless = splat<T>(Infinity);
  return v128.and(endless, v128.eq<T>(endless, pack<T>(v128.load(spreads), v128.load(spreads, 16))));
}

/**
 * Writes a vector of candidates, less their offsets, and their running LB_Keogh to `work`. Returns whether any may
 * yet be under `limit`; unless `finish` is set, it stops as soon as none can.
 */
function bound<T>(
  samples: usize,
  sums: usize,
  centring: f64,
  envelope: usize,
  length: i32,
  limit: v128,
  work: usize,
  finish: bool,
): bool {
  const lowOffset = f64x2.mul(f64x2.splat(centring), v128.load(sums));
  const highOffset = f64x2.mul(f64x2.splat(centring), v128.load(sums, 16));
  let total = splat<T>(0);
  for (let row = 0; row < length; row++) {
    const low = f64x2.sub(v128.load(samples), lowOffset);
    const high = f64x2.sub(v128.load(samples, 16), highOffset);
    const sample = inline.always(pack<T>(low, high));
    const lower = v128.load_splat<T>(envelope);
    const upper = v128.load_splat<T>(envelope + sizeof<T>());
    const excess = v128.sub<T>(sample, v128.pmin<T>(upper, v128.pmax<T>(lower, sample)));
    total = v128.add<T>(total, v128.mul<T>(excess, excess));
    v128.store(work, sample);
    v128.store(work, total, 64);
    if (!finish && (row & 3) === 3 && !v128.any_true(v128.lt<T>(total, limit))) return false;
    samples += 8;
    envelope += 2 * sizeof<T>();
    work += 2 * GROUP_BYTES;
  }
  return v128.any_true(v128.lt<T>(total, limit));
}

/** Whether the cheapest path so far, and the bound on the rows to come, leave any candidate under `best`. */
function isOpen<T>(first: usize, end: usize, done: usize, whole: usize, best: f64): bool {
  for (let part: usize = 0; part < GROUP_BYTES; part += 16) {
    let least = splat<T>(Infinity);
    for (let at = first + part; at < end; at += GROUP_BYTES) least = v128.pmin<T>(least, v128.load(at));
    const rest = v128.sub<T>(v128.load(whole + part, 64), v128.load(done + part, 64));
    if (v128.any_true(v128.lt<T>(v128.add<T>(least, rest), splat<T>(best)))) return true;
  }
  return false;
}

/**
 * Warps a group, a row for each of its samples. For each column, `costs` holds the cheaper of the two ways in from the
 * row above; one past the last column it ends with the squared distances. False if the group was given up.
 */
function warp<T>(query: usize, length: i32, band: i32, best: f64, work: usize, costs: usize): bool {
  const whole = work + <usize>(length - 1) * 2 * GROUP_BYTES;
  for (let row = 0; row < length; row++) {
    const samples = work + <usize>row * 2 * GROUP_BYTES;
    const sample0 = v128.load(samples);
    const sample1 = v128.load(samples, 16);
    const sample2 = v128.load(samples, 32);
    const sample3 = v128.load(samples, 48);
    let left0 = splat<T>(Infinity);
    let left1 = left0;
    let left2 = left0;
    let left3 = left0;
    const column = <usize>max(0, row - band);
    const first = costs + column * GROUP_BYTES;
    const end = costs + <usize>min(length, row + band + 1) * GROUP_BYTES;
    let facing = query + column * sizeof<T>();
    let at = first;
    do {
      const value = v128.load_splat<T>(facing);
      left0 = inline.always(cell<T>(at, sample0, value, left0));
      left1 = inline.always(cell<T>(at + 16, sample1, value, left1));
      left2 = inline.always(cell<T>(at + 32, sample2, value, left2));
      left3 = inline.always(cell<T>(at + 48, sample3, value, left3));
      facing += sizeof<T>();
      at += GROUP_BYTES;
    } while (at < end);
    v128.store(end, left0);
    v128.store(end, left1, 16);
    v128.store(end, left2, 32);
    v128.store(end, left3, 48);
    if (row % STRIDE === STRIDE - 1 && !isOpen<T>(first, end, samples, whole, best)) return false;
  }
  return true;
}

function cell<T>(at: usize, sample: v128, value: v128, left: v128): v128 {
  const difference = v128.sub<T>(sample, value);
  const cost = v128.add<T>(v128.mul<T>(difference, difference), v128.pmin<T>(left, v128.load(at)));
  v128.store(at, v128.pmin<T>(left, cost));
  return cost;
}

/** Whether any of a group is under `best`. If so, the squared distances follow the costs, which follow the rows. */
function tryGroup<T>(
  samples: usize,
  sums: usize,
  spreads: usize,
  centring: f64,
  query: usize,
  length: i32,
  band: i32,
  best: f64,
  work: usize,
): bool {
  const envelope = query + <usize>length * sizeof<T>();
  const costs = work + <usize>length * 2 * GROUP_BYTES;
  // The first hopeful vector is found cheaply. The others are then written out in full, as they run beside it.
  let hopeful: usize = GROUP_BYTES;
  for (let pass = 0; pass < 2; pass++) {
    for (let part: usize = 0; part < GROUP_BYTES; part += 16) {
      if (part === hopeful) continue;
      const at = (part / sizeof<T>()) * 8;
      const barred = penalty<T>(spreads + at);
      const limit = v128.sub<T>(splat<T>(best), barred);
      const isAlive = bound<T>(samples + at, sums + at, centring, envelope, length, limit, work + part, pass === 1);
      v128.store(costs + part, isAlive ? barred : splat<T>(Infinity));
      if (isAlive && pass === 0) {
        hopeful = part;
        break;
      }
    }
    if (hopeful === GROUP_BYTES) return false;
  }
  for (let at = GROUP_BYTES; at < <usize>(band + 1) * GROUP_BYTES; at += 16) v128.store(costs + at, splat<T>(Infinity));
  if (!warp<T>(query, length, band, best, work, costs)) return false;
  const results = costs + <usize>length * GROUP_BYTES;
  for (let at = results; at < results + GROUP_BYTES; at += sizeof<T>()) if (<f64>load<T>(at) < best) return true;
  return false;
}

/**
 * Searches `count` windows (a multiple of 16) of `reference` for one whose squared distance from `query` is under
 * `best`. Returns the start of the nearest, or of the first found under `enough`, or -1; the squared distance is left
 * at `work`, which holds 26 * (length + 1) values. Each window is first lowered by `centring` times its entry in `sums`.
 * One whose entry in `spreads` is infinite is barred. After `query` come its least and most within the band, in pairs.
 */
export function warpNearest(
  reference: usize,
  sums: usize,
  spreads: usize,
  count: i32,
  centring: f64,
  query: usize,
  length: i32,
  band: i32,
  best: f64,
  enough: f64,
  work: usize,
): i32 {
  const results = work + <usize>length * 3 * GROUP_BYTES;
  const roughQuery = results + GROUP_BYTES;
  let largest: f64 = 1e-9;
  for (let index: usize = 0; index < <usize>(3 * length); index++) {
    const value = load<f64>(query + 8 * index);
    store<f32>(roughQuery + 4 * index, <f32>value);
    largest = max(largest, abs(value));
  }
  const slack = SAMPLE_MARGIN * largest * sqrt<f64>(2 * length);
  let nearest = -1;
  for (let group: usize = 0; group < <usize>count * 8; group += 2 * GROUP_BYTES) {
    const reach = sqrt(best) * (1 + SUM_MARGIN) + slack;
    if (
      !tryGroup<f32>(
        reference + group,
        sums + group,
        spreads + group,
        centring,
        roughQuery,
        length,
        band,
        reach * reach,
        work,
      )
    )
      continue;
    for (let half = group; half < group + 2 * GROUP_BYTES; half += GROUP_BYTES) {
      if (!tryGroup<f64>(reference + half, sums + half, spreads + half, centring, query, length, band, best, work))
        continue;
      for (let lane: usize = 0; lane < GROUP_BYTES; lane += 8) {
        const square = load<f64>(results + lane);
        if (square >= best) continue;
        best = square;
        nearest = <i32>((half + lane) >> 3);
      }
    }
    if (nearest >= 0 && best < enough) break;
  }
  store<f64>(work, best);
  return nearest;
}
