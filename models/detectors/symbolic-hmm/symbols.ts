import { restore, type Scale, standardise } from '../../multivariate/scaling.ts';
import { type Load, nearestOf } from './loads.ts';
import { LocalRegression } from './local-regression.ts';

/** Departures, in widths, at which the bands begin. A row short of the first has its load as its symbol. */
const BANDS = [3.25, 4];
/** A baseline moves by at most one deviation in this many rows. */
const DRIFT_ROWS = 20;

export interface Alphabet {
  readonly scales: Scale[];
  readonly loads: Load[];
  /** For each input, the unit of its departures, in deviations of its residual. */
  readonly widths: number[];
  /** How many widths a baseline may drift. */
  readonly drift: number;
}

/** The loads, then a symbol for each input, side and band. */
export function symbolCount(loads: number, inputs: number): number {
  return loads + 2 * BANDS.length * inputs;
}

/** Turns rows into symbols. */
export class Symboliser {
  /** Of the latest row: each input's residual from its baseline, in deviations; NaN if it was not judged. */
  readonly surprises: Float64Array;
  readonly point: Float64Array;
  /** The input that best explains the latest row's distance from its load, and that distance in widths. */
  culprit = -1;
  departure = 0;
  private readonly alphabet: Alphabet;
  private readonly baselines: Float64Array;
  private readonly centres: Float64Array[];
  private readonly regressions: LocalRegression[];
  private load = 0;

  /** `baselines` is where each residual has lately been, in spreads of its input. `follow` changes it. */
  constructor(alphabet: Alphabet, baselines: Float64Array = new Float64Array(alphabet.scales.length)) {
    this.alphabet = alphabet;
    this.baselines = baselines;
    this.centres = alphabet.loads.map(({ centre }) => Float64Array.from(centre));
    this.regressions = alphabet.loads.map((load) => new LocalRegression(load));
    this.surprises = new Float64Array(baselines.length);
    this.point = new Float64Array(baselines.length);
  }

  get isDeparture(): boolean {
    return this.departure >= BANDS[0];
  }

  /** Past the last band a reading grows less likely by a factor of e with every width: this is the log of that. */
  get tail(): number {
    return Math.max(0, this.departure - BANDS[BANDS.length - 1]);
  }

  /** The row's symbol, or NaN if it has no input to judge. */
  take(values: Float64Array): number {
    const { alphabet, baselines, point, surprises } = this;
    standardise(values, alphabet.scales, point);
    this.load = nearestOf(point, this.centres);
    const regression = this.regressions[this.load];
    regression.take(point);
    for (let input = 0; input < point.length; input++) {
      surprises[input] = (regression.residuals[input] - baselines[input]) / regression.deviations[input];
    }
    if (!this.findCulprit()) return NaN;
    let band = -1;
    while (band + 1 < BANDS.length && this.departure >= BANDS[band + 1]) band++;
    if (band < 0) return this.load;
    const side = surprises[this.culprit] > 0 ? 1 : 0;
    return alphabet.loads.length + (2 * this.culprit + side) * BANDS.length + band;
  }

  /** Moves the baselines towards the latest row, so that seasons pass. The leash keeps slow faults in sight. */
  follow(): void {
    const { alphabet, baselines, surprises } = this;
    const { deviations } = this.regressions[this.load];
    for (let input = 0; input < baselines.length; input++) {
      if (Number.isNaN(surprises[input])) continue;
      const step = (Math.max(-1, Math.min(1, surprises[input])) * deviations[input]) / DRIFT_ROWS;
      const leash = alphabet.drift * alphabet.widths[input] * deviations[input];
      const moved = baselines[input] + step;
      if (Math.abs(moved) <= leash || Math.abs(moved) < Math.abs(baselines[input])) baselines[input] = moved;
    }
  }

  /** What the other inputs suggest for this one in the latest row, in its own unit. */
  expected(input: number): number {
    return restore(this.point[input] - this.residual(input), this.alphabet.scales[input]);
  }

  /** From its baseline, in spreads of the input. */
  residual(input: number): number {
    return this.surprises[input] * this.regressions[this.load].deviations[input];
  }

  /** The largest surprise explains a row best. While that is within its band, it must not hide an input that is not. */
  private findCulprit(): boolean {
    const { surprises } = this;
    const { widths } = this.alphabet;
    let likeliest = -1;
    let furthest = -1;
    for (let input = 0; input < surprises.length; input++) {
      const size = Math.abs(surprises[input]);
      if (Number.isNaN(size)) continue;
      if (likeliest < 0 || size > Math.abs(surprises[likeliest])) likeliest = input;
      if (furthest < 0 || size / widths[input] > Math.abs(surprises[furthest]) / widths[furthest]) furthest = input;
    }
    if (likeliest < 0) return false;
    this.culprit = Math.abs(surprises[likeliest]) >= BANDS[0] * widths[likeliest] ? likeliest : furthest;
    this.departure = Math.abs(surprises[this.culprit]) / widths[this.culprit];
    return true;
  }
}
