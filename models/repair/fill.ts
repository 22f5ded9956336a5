import { analoguesOf, type Gap, isWhole } from './analogues.ts';

const TRIALS = 24;
/** Trust in the analogues where the history is too short to try them. */
const UNTRIED_TRUST = 0.5;

/** The straight line across a gap, or level from the one side that has a reading. */
function lineAcross(series: Float64Array, { start, length }: Gap, sides = series, sideStart = start): Float64Array {
  const hasBefore = sides[sideStart - 1] > -Infinity;
  const hasAfter = sides[sideStart + length] > -Infinity;
  const before = series[hasBefore ? start - 1 : start + length];
  const after = series[hasAfter ? start + length : start - 1];
  return Float64Array.from({ length }, (_, slot) => before + ((after - before) * (slot + 1)) / (length + 1));
}

/**
 * Fills gaps in a regular series: a straight line, plus how the best-matching stretches of history departed from theirs.
 * That departure is trusted as far as it helps on whole stretches of the same series that are masked as a trial.
 */
export class GapFiller {
  readonly #series: Float64Array;
  readonly #missingBefore: Int32Array;
  readonly #trustByOctave = new Map<number, number>();

  constructor(series: Float64Array) {
    this.#series = series;
    this.#missingBefore = new Int32Array(series.length + 1);
    for (const [slot, value] of series.entries())
      this.#missingBefore[slot + 1] = this.#missingBefore[slot] + Number(Number.isNaN(value));
  }

  /** Undefined where no stretch of history is as long as the gap. */
  fill(gap: Gap): Float64Array | undefined {
    const departure = this.#departure(gap);
    const trust = departure ? this.#trust(gap.length) : 0;
    return departure && lineAcross(this.#series, gap).map((value, slot) => value + trust * departure[slot]);
  }

  #departure(gap: Gap): Float64Array | undefined {
    const series = this.#series;
    const starts = analoguesOf(series, this.#missingBefore, gap);
    const departure = new Float64Array(gap.length);
    for (const start of starts) {
      const line = lineAcross(series, { start, length: gap.length }, series, gap.start);
      for (let slot = 0; slot < gap.length; slot++)
        departure[slot] += (series[start + slot] - line[slot]) / starts.length;
    }
    return starts.length > 0 ? departure : undefined;
  }

  /** Least squares over the trials, shared by gaps within a factor of two in length. */
  #trust(length: number): number {
    const octave = Math.floor(Math.log2(length));
    const known = this.#trustByOctave.get(octave);
    if (known !== undefined) return known;
    let agreement = 0;
    let size = 0;
    for (let trial = 0; trial < TRIALS; trial++) {
      const gap = { start: Math.floor(((trial + 0.5) / TRIALS) * (this.#series.length - length)), length };
      const departure = isWhole(this.#missingBefore, gap) ? this.#departure(gap) : undefined;
      if (!departure) continue;
      for (const [slot, line] of lineAcross(this.#series, gap).entries()) {
        agreement += departure[slot] * (this.#series[gap.start + slot] - line);
        size += departure[slot] ** 2;
      }
    }
    const trust = size > 0 ? Math.min(1, Math.max(0, agreement / size)) : UNTRIED_TRUST;
    this.#trustByOctave.set(octave, trust);
    return trust;
  }
}
