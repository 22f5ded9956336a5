import type { Random } from '../../../foundation/random.ts';
import type { Channel } from '../../neural/channel.ts';
import type { Examples } from '../../neural/descent.ts';
import type { Shape } from './architecture.ts';
import type { History } from './history.ts';
import { type Hiding, NOTHING_HIDDEN, Windows } from './windows.ts';

export const BATCH_SIZE = 16;
const LATER_SHARE = 0.25;
/** Of examples, which have readings hidden so that the network learns to do without them. */
const HIDING_SHARE = 0.3;
/** Of the examples of a supervised model. */
const FAULTY_SHARE = 0.3;
const RECOVERING_SHARE = 0.05;

const splitOf = (windows: readonly number[]): number => Math.floor((1 - LATER_SHARE) * windows.length);

/** An input that is lost, goes or comes back, or a window that is still filling. */
function hidingOf(random: Random, window: number, inputCount: number): Hiding {
  if (random.uniform() >= HIDING_SHARE) return NOTHING_HIDDEN;
  const input = random.below(inputCount);
  const step = 1 + random.below(window - 1);
  const ways = [
    { from: 0, to: step >> 1 },
    { input, from: 0, to: step },
    { input, from: step, to: window },
    { input, from: 0, to: window },
  ];
  // A lone input is never lost or going: with it goes the row.
  return ways[random.below(inputCount > 1 ? ways.length : 2)];
}

/** Only healthy windows are rebuilt. Each class keeps its own later part, so all have a say in when to stop. */
export function examplesOf(
  { table, healthy, faulty, recovering }: History,
  shape: Shape,
  channels: readonly Channel[],
): Examples {
  const windows = new Windows(shape, channels, BATCH_SIZE);
  const { steps, targetStride } = windows;
  const split = splitOf(healthy);
  function classOf(random: Random): readonly number[] {
    const draw = shape.classifies ? random.uniform() : 1;
    if (draw < FAULTY_SHARE) return faulty;
    return draw < FAULTY_SHARE + RECOVERING_SHARE && recovering.length > 0 ? recovering : healthy;
  }
  return {
    count: healthy.length,
    split,
    write(example, floats, inputAt, targetAt, random) {
      const chosen = classOf(random);
      const [from, to] = example < split ? [0, splitOf(chosen)] : [splitOf(chosen), chosen.length];
      const first = chosen === healthy ? healthy[example] : chosen[from + random.below(Math.max(1, to - from))];
      windows.writeInputs(table, first, floats, inputAt, hidingOf(random, shape.window, channels.length));
      if (shape.classifies) floats[targetAt + steps * targetStride] = Number(chosen === faulty);
      if (chosen === healthy) return windows.writeTargets(table, first, floats, targetAt);
      for (let step = 0, at = targetAt; step < steps; step++, at += targetStride)
        floats.fill(NaN, at, at + channels.length);
    },
  };
}
