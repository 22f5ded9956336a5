import { InputError } from '../../../foundation/errors.ts';
import { suggest } from '../../../foundation/suggestion.ts';
import { descend, type Examples } from '../../neural/descent.ts';
import type { Activation } from '../../neural/layers.ts';
import { encodeWeights } from '../../neural/network.ts';
import { quantile, resolutionOf, sortedFinite } from '../../statistics.ts';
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
/** The learnt range reaches this share of its width past the data at either end. */
const RANGE_MARGIN = 0.5;
/** No network is trusted more closely than this share of an input's scale. */
const LEAST_SPREAD = 0.02;
/** Nine in ten of a normal distribution lie within this many standard deviations. */
const NORMAL_90 = 1.645;
const SCHEDULE = { batchSize: 32, batchesPerRound: 100, mostRounds: 60, rate: 0.005, knee: 0.5 };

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

/** Its `spread` is the least that will be believed. */
function channelOf(rows: readonly Float64Array[], input: number): Channel {
  const sorted = sortedFinite(rows.map((values) => values[input]));
  if (sorted.length === 0) return { centre: 0, scale: 0, low: 0, high: 0, spread: Number.MAX_VALUE, worth: 0 };
  const resolution = resolutionOf(sorted);
  const [low, high] = [quantile(sorted, 0.01), quantile(sorted, 0.99)];
  const bulk = (quantile(sorted, 0.95) - quantile(sorted, 0.05)) / (2 * NORMAL_90);
  const scale = Math.max(resolution, bulk, (high - low) / 10);
  const margin = RANGE_MARGIN * (high - low);
  const spread = Math.max(resolution, LEAST_SPREAD * scale);
  return { centre: quantile(sorted, 0.5), scale, low: low - margin, high: high + margin, spread, worth: 0 };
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

export function fit(allRows: readonly Row[], settings: Settings, { inputs, seed }: FitContext): Parameters {
  const target = targetOf(settings, inputs);
  const rows = thinned(allRows, MOST_ROWS).map(({ values }) => values);
  const channels = inputs.map((_, input) => channelOf(rows, input));
  const varying = channels.filter(({ low, high }) => high > low).length;
  const bottleneck = settings.bottleneck ?? Math.max(1, Math.min(WIDEST_DEFAULT_BOTTLENECK, Math.floor(varying / 3)));
  const { activation, hidden } = settings;
  const shape: Shape =
    target === undefined ? { activation, hidden, middle: bottleneck } : { activation, hidden, middle: hidden, target };

  const examples = examplesOf(rows, channels, target);
  const { checked, final } = descend(architectureOf(shape, inputs.length), examples, { ...SCHEDULE, seed });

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
