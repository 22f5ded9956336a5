import { formatQuantity } from '../../../foundation/quantity.ts';
import { restore, type Scale, standardise } from '../../multivariate/scaling.ts';
import type { InputLabel } from '../../pipeline/contract.ts';
import type { Detector, Row } from '../detector.ts';
import type { Line } from './line.ts';

/** A pair counts as broken beyond this many of its scales. */
const BROKEN = 3;

/** Input `y` as a line in input `x`, both standardised. */
export interface Pair extends Line {
  readonly x: number;
  readonly y: number;
  readonly correlation: number;
}

export interface PairsModel {
  readonly names: string[];
  readonly scales: Scale[];
  /** For each input, in spreads: the unit of its distance from the centre while it has no partner. */
  readonly bands: number[];
  readonly pairs: Pair[];
}

export interface PairsState {
  /** Inputs that were blamed when they last had a partner. Their level alone cannot show that they are well again. */
  readonly doubted: Uint8Array;
}

export class PairsScorer implements Detector<PairsState> {
  readonly shares: Float64Array;
  readonly state: PairsState;
  private readonly model: PairsModel;
  private readonly values: Float64Array;
  private readonly point: Float64Array;
  /** For each pair, in its scales; NaN if a side is missing or the pair is already explained. */
  private readonly errors: Float64Array;
  /** For each input: its pairs that were judged, those broken, and the one that it is blamed for or -1. */
  private readonly judged: Uint16Array;
  private readonly broken: Uint16Array;
  private readonly evidence: Int32Array;

  constructor(model: PairsModel, state?: PairsState) {
    const size = model.scales.length;
    this.model = model;
    this.state = state ?? { doubted: new Uint8Array(size) };
    this.shares = new Float64Array(size).fill(NaN);
    this.values = new Float64Array(size);
    this.point = new Float64Array(size);
    this.errors = new Float64Array(model.pairs.length);
    this.judged = new Uint16Array(size);
    this.broken = new Uint16Array(size);
    this.evidence = new Int32Array(size);
  }

  score(row: Row): number {
    const { shares, point, model } = this;
    const { doubted } = this.state;
    this.values.set(row.values);
    standardise(row.values, model.scales, point);
    this.measurePairs();
    this.blamePairs();
    let worst = NaN;
    for (let input = 0; input < shares.length; input++) {
      if (this.judged[input] > 0) {
        doubted[input] = shares[input] > BROKEN ? 1 : 0;
      } else {
        const level = Math.abs(point[input]) / model.bands[input];
        shares[input] = doubted[input] && level <= BROKEN ? NaN : level;
      }
      if (shares[input] > worst || Number.isNaN(worst)) worst = shares[input];
    }
    return worst;
  }

  describe(input: number, { name, unit }: InputLabel): string {
    const { scales, pairs, names } = this.model;
    const reading = `${name} is ${formatQuantity(this.values[input], unit)}`;
    if (this.evidence[input] < 0) {
      return `${reading}, where it is usually about ${formatQuantity(scales[input].centre, unit)}`;
    }
    const { x, y, intercept, slope } = pairs[this.evidence[input]];
    const expected = input === y ? intercept + slope * this.point[x] : (this.point[y] - intercept) / slope;
    const partner = input === y ? x : y;
    const doubt = this.judged[input] === 1 && this.judged[partner] === 1 ? ' (either could be at fault)' : '';
    return `${reading}, where ${names[partner]} suggests ${formatQuantity(restore(expected, scales[input]), unit)}${doubt}`;
  }

  private measurePairs(): void {
    const { point, errors, judged, broken } = this;
    judged.fill(0);
    broken.fill(0);
    for (let at = 0; at < errors.length; at++) {
      const { x, y, intercept, slope, scale } = this.model.pairs[at];
      errors[at] = Math.abs(point[y] - intercept - slope * point[x]) / scale;
      if (Number.isNaN(errors[at])) continue;
      judged[x]++;
      judged[y]++;
      if (errors[at] <= BROKEN) continue;
      broken[x]++;
      broken[y]++;
    }
  }

  /** The worst pair goes to its likelier side, which then explains all of its own pairs; and so on while any is broken. */
  private blamePairs(): void {
    const { errors, shares, evidence } = this;
    const { pairs } = this.model;
    shares.fill(0);
    evidence.fill(-1);
    for (;;) {
      let worst = -1;
      for (let at = 0; at < errors.length; at++) if (errors[at] > (worst < 0 ? 0 : errors[worst])) worst = at;
      if (worst < 0) return;
      const culprit = this.likelierSide(pairs[worst]);
      shares[culprit] = errors[worst];
      evidence[culprit] = worst;
      if (errors[worst] <= BROKEN) return;
      for (let at = 0; at < errors.length; at++) {
        if (pairs[at].x === culprit || pairs[at].y === culprit) errors[at] = NaN;
      }
    }
  }

  /** The side with the larger share of broken pairs, then with more of them, then the one further from its centre. */
  private likelierSide({ x, y }: Pair): number {
    const { broken, judged, point } = this;
    const lead =
      broken[x] / judged[x] - broken[y] / judged[y] || broken[x] - broken[y] || Math.abs(point[x]) - Math.abs(point[y]);
    return lead > 0 ? x : y;
  }
}
