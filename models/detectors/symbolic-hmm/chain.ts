import { FLOAT_BYTES, floatScratch, kernels, scratch } from '../../kernels/kernels.ts';

/** The kernels hold the states in two SIMD registers. */
export const MOST_STATES = 8;
const ROW = MOST_STATES;
const LOG_RESCALING = Math.log(1e100);
/** Where things lie in the kernels' memory, in floats. The first row takes the forward pass's result. */
const START = ROW;
const TRANSITIONS = START + ROW;
const ARRIVALS = TRANSITIONS + ROW * ROW;
const EMISSIONS = ARRIVALS + ROW * ROW;
/** Squaring the transition matrix this often looks a billion steps ahead. */
const SQUARINGS = 30;

/** A view of the kernels' memory, kept because making one costs more than scoring a window. */
let integers: Int32Array = new Int32Array(0);

/** The functions of `assembly/markov.ts`. */
interface MarkovKernels {
  markovForward(...pointersAndCounts: number[]): void;
  markovBackward(...pointersAndCounts: number[]): void;
}

/** A categorical hidden Markov model: a row of probabilities for each state. */
export interface Chain {
  readonly transitions: number[][];
  readonly emissions: number[][];
}

/** Expected counts, laid out as the chain's probabilities are. */
export interface Expectation extends Chain {
  readonly logLikelihood: number;
}

/** Marks a symbol as the first of a sequence. Every array of symbols begins with one. */
export const opening = (symbol: number): number => (symbol < 0 ? symbol : ~symbol);

export function normalised(row: readonly number[]): number[] {
  const total = row.reduce((sum, value) => sum + value, 0);
  return row.map((value) => value / total);
}

function stationaryOf(transitions: number[][]): number[] {
  let power = transitions;
  for (let round = 0; round < SQUARINGS; round++) {
    const last = power;
    if (last.every((row) => row.every((value, to) => Math.abs(value - last[0][to]) < 1e-9))) break;
    power = last.map((row) => normalised(row.map((_, to) => row.reduce((sum, p, via) => sum + p * last[via][to], 0))));
  }
  return power[0];
}

/** Runs a chain over symbols. Each sequence starts from the stationary distribution, as a window may begin anywhere. */
export class ChainRunner {
  private readonly chain: Chain;
  private readonly image: Float32Array;

  constructor(chain: Chain) {
    this.chain = chain;
    const image = new Float32Array(EMISSIONS + ROW * chain.emissions[0].length);
    image.set(stationaryOf(chain.transitions), START);
    chain.transitions.forEach((row, state) => {
      image.set(row, TRANSITIONS + ROW * state);
      for (let to = 0; to < row.length; to++) image[ARRIVALS + ROW * to + state] = row[to];
      for (const [symbol, chance] of chain.emissions[state].entries()) image[EMISSIONS + ROW * symbol + state] = chance;
    });
    this.image = image;
  }

  logLikelihood(symbols: Int32Array): number {
    return this.forward(symbols, 0, 2 * ROW);
  }

  /** The expectation step of Baum-Welch. */
  expect(symbols: Int32Array): Expectation {
    const { chain, image } = this;
    const trail = this.trailAfter(symbols);
    const moved = trail + 2 * ROW * symbols.length;
    const emitted = moved + ROW * ROW;
    const end = emitted + image.length - EMISSIONS;
    const logLikelihood = this.forward(symbols, 2 * ROW, end - trail);
    const memory = floatScratch(end).fill(0, moved, end);
    kernels<MarkovKernels>().markovBackward(
      FLOAT_BYTES * ARRIVALS,
      FLOAT_BYTES * EMISSIONS,
      image.byteLength,
      symbols.length,
      FLOAT_BYTES * trail,
      FLOAT_BYTES * moved,
      FLOAT_BYTES * emitted,
    );
    return {
      logLikelihood,
      transitions: chain.transitions.map((row, from) => row.map((p, to) => p * memory[moved + ROW * from + to])),
      emissions: chain.emissions.map((row, state) => row.map((_, symbol) => memory[emitted + ROW * symbol + state])),
    };
  }

  private trailAfter(symbols: Int32Array): number {
    return this.image.length + ROW * Math.ceil(symbols.length / ROW);
  }

  /** `room` is how many floats are needed from the trail on. */
  private forward(symbols: Int32Array, stride: number, room: number): number {
    const { image } = this;
    const trail = this.trailAfter(symbols);
    const memory = floatScratch(trail + room);
    memory.set(image);
    if (integers.buffer !== memory.buffer) integers = new Int32Array(memory.buffer);
    integers.set(symbols, image.length);
    kernels<MarkovKernels>().markovForward(
      FLOAT_BYTES * START,
      FLOAT_BYTES * TRANSITIONS,
      FLOAT_BYTES * EMISSIONS,
      image.byteLength,
      symbols.length,
      FLOAT_BYTES * trail,
      FLOAT_BYTES * stride,
      0,
    );
    const result = scratch(2);
    return Math.log(result[0]) - result[1] * LOG_RESCALING;
  }
}
