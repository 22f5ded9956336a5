import { type Random, seededRandom } from '../../foundation/random.ts';
import { adam } from './adam.ts';
import { indexOf } from './arena.ts';
import { huberLoss } from './losses.ts';
import { type Architecture, Tape } from './tape.ts';

/** How often the rate is halved while patience runs out. */
const HALVINGS = 4;
const LEAST_GAIN = 0.01;

/** In order of time. */
export interface Examples {
  readonly count: number;
  /** The examples from this one on only decide when to stop. */
  readonly split: number;
  /** Writes an example's inputs and targets from these indexes, which are those of its first rows. Whatever is random comes from `random`. */
  write(example: number, floats: Float32Array, inputAt: number, targetAt: number, random: Random): void;
}

export interface Schedule {
  readonly seed: number;
  readonly batchSize: number;
  readonly batchesPerRound: number;
  readonly mostRounds: number;
  /** How many of the later examples judge each round. */
  readonly checks: number;
  /** Training stops after this many rounds with no gain. A multiple of four. */
  readonly patience: number;
  readonly rate: number;
  /** Of Huber's loss. */
  readonly knee: number;
  /** Told the share of the work that is done. It must not use the kernels, whose memory holds the training. */
  readonly onProgress?: (share: number) => void;
}

export interface Descent {
  /** The weights that did best on the later examples, which they never learnt from. */
  readonly checked: Float32Array;
  /** Those, after one gentle round on all examples, so that the latest ones are learnt too. */
  readonly final: Float32Array;
  readonly rounds: number;
}

/** Mini-batch training that stops early on a later block. */
export function descend(architecture: Architecture, examples: Examples, schedule: Schedule): Descent {
  const { seed, batchSize, batchesPerRound, mostRounds, patience, onProgress } = schedule;
  const { count, split } = examples;
  const tape = new Tape(true);
  const { input, output, classifies } = architecture(tape, batchSize);
  const loss = huberLoss(tape, output, schedule.knee, classifies ? batchSize : 0);
  const step = adam(tape);
  const random = seededRandom(seed);
  tape.initialise(random);

  const { floats } = tape.arena;
  function place(example: number, slot: number, source: Random): void {
    const inputAt = indexOf(input.value, slot);
    examples.write(example, floats, inputAt, indexOf(loss.targets, slot), source);
  }
  function learn(limit: number, rate: number): void {
    for (let batch = 0; batch < batchesPerRound; batch++) {
      for (let slot = 0; slot < batchSize; slot++) place(random.below(limit), slot, random);
      tape.forward();
      tape.backward();
      step(rate);
    }
  }
  /** The same draws each time, so that rounds compare fairly. */
  function laterLoss(): number {
    const source = seededRandom(seed + 1);
    let sum = 0;
    for (let checked = 0; checked < schedule.checks; checked += batchSize) {
      for (let slot = 0; slot < batchSize; slot++) place(split + source.below(count - split), slot, source);
      tape.forward();
      sum += loss.value;
    }
    return sum;
  }

  let best = { loss: Infinity, weights: tape.save() };
  let { rate } = schedule;
  let rounds = 0;
  for (let idle = 0; rounds < mostRounds && idle < patience; rounds++) {
    onProgress?.(rounds / mostRounds);
    learn(split, rate);
    const later = laterLoss();
    idle = later < (1 - LEAST_GAIN) * best.loss ? 0 : idle + 1;
    if (later < best.loss) best = { loss: later, weights: tape.save() };
    if (idle > 0 && idle % (patience / HALVINGS) === 0) rate /= 2;
  }
  tape.load(best.weights);
  learn(count, Math.min(rate, schedule.rate / 16));
  const final = tape.save();
  onProgress?.(1);
  return { checked: best.weights, final, rounds };
}
