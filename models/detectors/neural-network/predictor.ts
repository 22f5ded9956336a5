import { networkOf } from '../../neural/network.ts';
import { architectureOf, type Channel, type Shape, standardised, writeFeatures } from './parameters.ts';

/** What each input should read, going by the row without the input `hidden`. The next call overwrites the result. */
export type Predictor = (values: Float64Array, hidden?: number) => Float64Array;

/** No earlier row is an input, and a virtual sensor never sees its target: it would learn to follow a fault. */
export function predictorOf(shape: Shape, channels: readonly Channel[], weights: Float32Array): Predictor {
  const network = networkOf(architectureOf(shape, channels.length), weights);
  const features = new Float32Array(2 * channels.length);
  const expected = new Float64Array(channels.length);
  return (values, hidden) => {
    for (let input = 0; input < channels.length; input++) {
      const isShown = input !== hidden && input !== shape.target;
      writeFeatures(features, 2 * input, isShown ? standardised(values[input], channels[input]) : NaN);
    }
    const outputs = network(features);
    for (let input = 0; input < channels.length; input++) {
      expected[input] = channels[input].centre + channels[input].scale * outputs[input];
    }
    return expected;
  };
}
