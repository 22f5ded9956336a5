/** A run of slots in a regular series. */
export interface Gap {
  readonly start: number;
  readonly length: number;
}

const NEIGHBOURS = 12;
/** Readings compared on each side of a gap. A long gap spreads them out. */
const CONTEXT_READINGS = 32;
const SHORTEST_CONTEXT = 16;
const MOST_CANDIDATES = 6000;
/** The level counts for this much beside the shape: a well near its start level is about to turn. */
const LEVEL_WEIGHT = 0.2;

/** Slots beside the gap that have a reading, counted from its start, the nearest first. */
function contextOf(series: Float64Array, { start, length }: Gap): number[] {
  const reach = Math.max(SHORTEST_CONTEXT, length);
  const offsets = new Set<number>();
  for (let step = 0; step < CONTEXT_READINGS; step++) {
    // Squared, so that most lie near the gap.
    const distance = Math.floor(reach * (step / CONTEXT_READINGS) ** 2);
    offsets.add(-1 - distance).add(length + distance);
  }
  return [...offsets].filter((offset) => series[start + offset] > -Infinity);
}

/** `missingBefore[slot]` counts the missing slots before it. */
export function isWhole(missingBefore: Int32Array, { start, length }: Gap): boolean {
  return start >= 1 && missingBefore[start + length + 1] === missingBefore[start - 1];
}

/** The starts of the whole stretches whose surroundings best match the gap's, none overlapping it or much of another. */
export function analoguesOf(series: Float64Array, missingBefore: Int32Array, gap: Gap): number[] {
  const context = contextOf(series, gap);
  const stride = Math.ceil(gap.length / 100);
  const last = Math.min(series.length, Math.max(gap.start + (stride * MOST_CANDIDATES) / 2, stride * MOST_CANDIDATES));
  const candidates: { start: number; distance: number }[] = [];
  for (let start = Math.max(1, last - stride * MOST_CANDIDATES); start < last; start += stride) {
    if (Math.abs(start - gap.start) <= gap.length || !isWhole(missingBefore, { start, length: gap.length })) continue;
    let sum = 0;
    let squares = 0;
    let count = 0;
    for (const offset of context) {
      const difference = series[start + offset] - series[gap.start + offset];
      if (Number.isNaN(difference)) continue;
      sum += difference;
      squares += difference ** 2;
      count++;
    }
    if (count > 0.75 * context.length)
      candidates.push({ start, distance: squares / count - (1 - LEVEL_WEIGHT) * (sum / count) ** 2 });
  }
  candidates.sort((a, b) => a.distance - b.distance);

  const chosen: number[] = [];
  for (const { start, distance } of candidates) {
    // Where a few match far better than the rest, the rest would only blur them.
    if (chosen.length === NEIGHBOURS || (chosen.length > 0 && distance > 4 * candidates[0].distance)) break;
    if (chosen.every((other) => Math.abs(other - start) > gap.length / 4)) chosen.push(start);
  }
  return chosen;
}
