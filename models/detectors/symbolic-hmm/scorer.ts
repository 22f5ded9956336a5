import { formatQuantity } from '../../../foundation/quantity.ts';
import type { InputLabel } from '../../pipeline/contract.ts';
import { countOf } from '../../statistics.ts';
import type { Detector, DetectorContext, Row } from '../detector.ts';
import { type Chain, ChainRunner, opening } from './chain.ts';
import { type Alphabet, Symboliser } from './symbols.ts';

/** Rows further apart than this many intervals are not one sequence. */
export const LONGEST_STEP = 1.5;
/** An input is blamed beside the first if it has at least this part of the first's evidence. */
const ALSO_BLAMED = 0.5;

export interface HmmModel extends Alphabet, Chain {
  readonly window: number;
}

export interface HmmState {
  /** The window, oldest first: each row's symbol and tail, and if it departed, by which input and how far. */
  readonly symbols: Int32Array;
  readonly tails: Float64Array;
  readonly culprits: Int32Array;
  readonly departures: Float64Array;
  filled: number;
  readonly baselines: Float64Array;
  /** For each input, its latest departing reading in the window, or else its latest; and what was expected then. */
  readonly readings: Float64Array;
  readonly expected: Float64Array;
}

const isPositive = (value: number): boolean => value > 0;

function push(window: Int32Array | Float64Array, value: number): void {
  // `copyWithin` leaves compiled code, which costs more than so short a copy.
  for (let row = 1; row < window.length; row++) window[row - 1] = window[row];
  window[window.length - 1] = value;
}

/** The score is the window's negative log-likelihood per row. */
export class HmmScorer implements Detector<HmmState> {
  readonly shares: Float64Array;
  readonly state: HmmState;
  private readonly threshold: number;
  private readonly symboliser: Symboliser;
  private readonly runner: ChainRunner;
  /** Each input's departures in the window, summed. */
  private readonly evidence: Float64Array;

  constructor(model: HmmModel, { state, threshold }: DetectorContext<HmmState>) {
    const { window } = model;
    const inputs = model.scales.length;
    this.state = state ?? {
      symbols: new Int32Array(window),
      tails: new Float64Array(window),
      culprits: new Int32Array(window),
      departures: new Float64Array(window),
      filled: 0,
      baselines: new Float64Array(inputs),
      readings: new Float64Array(inputs).fill(NaN),
      expected: new Float64Array(inputs).fill(NaN),
    };
    this.threshold = threshold;
    this.symboliser = new Symboliser(model, this.state.baselines);
    this.runner = new ChainRunner(model);
    this.shares = new Float64Array(inputs).fill(NaN);
    this.evidence = new Float64Array(inputs);
    this.gatherEvidence();
  }

  score({ values, steps }: Row): number {
    const { state, symboliser } = this;
    const { symbols, tails } = state;
    this.shares.fill(NaN);
    const symbol = symboliser.take(values);
    if (Number.isNaN(symbol)) return NaN;
    push(symbols, steps > LONGEST_STEP ? opening(symbol) : symbol);
    push(tails, symboliser.tail);
    push(state.culprits, symboliser.culprit);
    push(state.departures, symboliser.isDeparture ? symboliser.departure : 0);
    state.filled = Math.min(symbols.length, state.filled + 1);
    this.gatherEvidence();
    this.remember(values);

    const first = symbols.length - state.filled;
    symbols[first] = opening(symbols[first]);
    let surprise = -this.runner.logLikelihood(first > 0 ? symbols.subarray(first) : symbols);
    for (let row = 0; row < tails.length; row++) surprise += tails[row];
    const score = Math.max(0, surprise / symbols.length);
    symboliser.follow();
    // More rows can only make a window less likely, so part of one can raise an alarm but not clear it.
    if (first > 0 && score <= this.threshold) return NaN;
    this.share(score);
    return score;
  }

  describe(input: number, { name, unit }: InputLabel): string {
    const { readings, expected, culprits, departures, filled } = this.state;
    const reading = formatQuantity(readings[input], unit);
    const rows = departures.filter((departure, row) => departure > 0 && culprits[row] === input).length;
    if (rows === 0) return `${name} is ${reading}, after an unusual sequence of loads`;
    const verb = this.isDeparting(input) ? 'is' : 'was';
    const usual = formatQuantity(expected[input], unit);
    return `${name} ${verb} ${reading}, against ${usual} expected at this load, and was off in ${rows} of the last ${filled} rows`;
  }

  private isDeparting(input: number): boolean {
    const { culprits, departures } = this.state;
    return culprits[culprits.length - 1] === input && departures[departures.length - 1] > 0;
  }

  private gatherEvidence(): void {
    const { culprits, departures } = this.state;
    this.evidence.fill(0);
    for (let row = 0; row < culprits.length; row++) this.evidence[culprits[row]] += departures[row];
  }

  private remember(values: Float64Array): void {
    for (let input = 0; input < values.length; input++) {
      if (Number.isNaN(values[input]) || (this.evidence[input] > 0 && !this.isDeparting(input))) continue;
      this.state.readings[input] = values[input];
      this.state.expected[input] = this.symboliser.expected(input);
    }
  }

  /** With no departure in the window, the loads came in a strange order, and the input furthest from its middle is named. */
  private share(score: number): void {
    const { evidence, shares } = this;
    const { point } = this.symboliser;
    const hasDeparture = countOf(evidence, isPositive) > 0;
    let most = 0;
    for (let input = 0; input < shares.length; input++) {
      if (Number.isNaN(point[input]) && evidence[input] === 0) continue;
      shares[input] = hasDeparture ? evidence[input] : Math.abs(point[input]);
      most = Math.max(most, shares[input]);
    }
    for (let input = 0; input < shares.length; input++) {
      const part = shares[input] / (most || 1);
      shares[input] = part * (part >= ALSO_BLAMED ? score : Math.min(score, this.threshold));
    }
  }
}
