import { InputError } from '../../../foundation/errors.ts';
import { suggest } from '../../../foundation/suggestion.ts';
import { channelOf, NORMAL_90 } from '../../neural/channel.ts';
import { descend, type Examples } from '../../neural/descent.ts';
import type { Activation } from '../../neural/layers.ts';
import { encodeWeights } from '../../neural/network.ts';
import { quantile, sortedFinite } from '../../statistics.ts';
import type { FitContext, Row } from '../detector.ts';
import {
  architectureOf,
  type Channel,
  type Parameters,
  type Shape,
  standardised,
  writeFeatures,
} from './parameters.ts';
import { type Predictor, predictorOf } from './predictor.ts';

const MOST_ROWS = 20_000;
const MOST_MEASURED_ROWS = 1000;
const LATER_SHARE = 0.25;
/** Of training examples, which have one input hidden so that the network learns to do without any. */
const HIDING_SHARE = 0.3;
const WIDEST_DEFAULT_BOTTLENECK = 8;
const SCHEDULE = {
  batchSize: 32,
  batchesPerRound: 100,
  mostRounds: 60,
  patience: 8,
  checks: 1024,
  rate: 0.005,
  knee: 0.5,
};

export interface Settings {
  readonly target?: string;
  readonly activation: Activation;
  readonly hidden: number;
  readonly bottleneck?: number;
}

function thinned<Item>(items: readonly Item[], most: number): readonly Item[] {
  if (items.length <= most) return items;
  return Array.from({ length: most }, (_, index) => items[Math.floor((index * items.length) / most)]);
}

function targetOf({ target, bottleneck }: Settings, inputs: readonly string[]): number | undefined {
  if (target !== undefined && bottleneck !== undefined) {
    throw new InputError('"target" makes a virtual sensor, and "bottleneck" an autoencoder. Give only one of them.');
  }
  if (bottleneck !== undefined && bottleneck >= inputs.length) {
    throw new InputError(
      `"bottleneck" must be less than the number of inputs, ${inputs.length}, or faults pass through it.`,
    );
  }
  // One input has no bottleneck: it is a target with no drivers.
  if (target === undefined) return inputs.length === 1 ? 0 : undefined;
  if (inputs.includes(target)) return inputs.indexOf(target);
  throw new InputError(`The target "${target}" is not one of the inputs. ${suggest(target, inputs)}`);
}

function examplesOf(rows: readonly Float64Array[], channels: readonly Channel[], target: number | undefined): Examples {
  const width = channels.length;
  const table = new Float32Array(rows.length * width);
  rows.forEach((values, row) => {
    for (let input = 0; input < width; input++)
      table[row * width + input] = standardised(values[input], channels[input]);
  });
  return {
    count: rows.length,
    split: Math.floor((1 - LATER_SHARE) * rows.length),
    write(example, floats, inputAt, targetAt, random) {
      const hidden = random.uniform() < HIDING_SHARE ? random.below(width) : -1;
      for (let input = 0; input < width; input++) {
        const value = table[example * width + input];
        writeFeatures(floats, inputAt + 2 * input, input === hidden || input === target ? NaN : value);
        floats[targetAt + input] = target === undefined || input === target ? value : NaN;
      }
    },
  };
}

/** Each input's residual spread about zero, so that a bias on unseen rows widens it. 0 for an input with no reading. */
function spreadsOf(
  predict: Predictor,
  rows: readonly Float64Array[],
  inputs: readonly number[],
  hidden?: number,
): number[] {
  const residuals = thinned(rows, MOST_MEASURED_ROWS).map((values) => {
    const expected = predict(values, hidden);
    return inputs.map((input) => Math.abs(expected[input] - values[input]));
  });
  return inputs.map((_, place) => quantile(sortedFinite(residuals.map((row) => row[place])), 0.9) / NORMAL_90 || 0);
}

export function fit(allRows: readonly Row[], settings: Settings, { inputs, seed, onProgress }: FitContext): Parameters {
  const target = targetOf(settings, inputs);
  const rows = thinned(allRows, MOST_ROWS).map(({ values }) => values);
  const channels = inputs.map((_, input) => ({
    ...channelOf(sortedFinite(rows.map((values) => values[input]))),
    worth: 0,
  }));
  const varying = channels.filter(({ low, high }) => high > low).length;
  const bottleneck = settings.bottleneck ?? Math.max(1, Math.min(WIDEST_DEFAULT_BOTTLENECK, Math.floor(varying / 3)));
  const { activation, hidden } = settings;
  const shape: Shape =
    target === undefined ? { activation, hidden, middle: bottleneck } : { activation, hidden, middle: hidden, target };

  const examples = examplesOf(rows, channels, target);
  const { checked, final } = descend(architectureOf(shape, inputs.length), examples, { ...SCHEDULE, seed, onProgress });

  const predict = predictorOf(shape, channels, checked);
  const everyInput = [...inputs.keys()];
  const earlier = spreadsOf(predict, rows.slice(0, examples.split), everyInput);
  const later = spreadsOf(predict, rows.slice(examples.split), everyInput);
  const spreads = channels.map(({ spread }, input) => Math.max(spread, earlier[input], later[input]));
  function worthOf(input: number): number {
    if (target === undefined || input === target || channels[input].scale === 0) return 0;
    const [without] = spreadsOf(predict, rows, [target], input);
    return without > spreads[target] ? Math.sqrt(without * without - spreads[target] * spreads[target]) : 0;
  }
  return {
    ...shape,
    channels: channels.map((channel, input) => ({ ...channel, spread: spreads[input], worth: worthOf(input) })),
    weights: encodeWeights(final),
  };
}
