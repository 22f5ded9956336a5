import { FLOAT_BYTES } from '../../kernels/kernels.ts';
import { widthOf } from '../../neural/arena.ts';
import type { Channel } from '../../neural/channel.ts';
import { type Shape, stepCount } from './architecture.ts';
import { appendDetails } from './haar.ts';

/** In an input's scales. It keeps squares within float32. */
const FARTHEST = 1e6;

/** A reading as the network sees it. NaN if it is missing, or if nothing was learnt of the input. */
export function standardised(value: number, { centre, scale }: Channel): number {
  return scale === 0 ? NaN : Math.min(FARTHEST, Math.max(-FARTHEST, (value - centre) / scale));
}

/** Draws lines across the gaps, and holds the nearest value past the ends. With no value at all, it leaves zeros. */
function bridge(signal: Float32Array, length: number): void {
  let last = -1;
  for (let step = 0; step < length; step++) {
    if (Number.isNaN(signal[step])) continue;
    const from = signal[last < 0 ? step : last];
    for (let gap = last + 1; gap < step; gap++)
      signal[gap] = from + ((signal[step] - from) * (gap - last)) / (step - last);
    last = step;
  }
  signal.fill(last < 0 ? 0 : signal[last], last + 1, length);
}

/** Steps of a window that are to count as missing, for one input or else for all. */
export interface Hiding {
  readonly input?: number;
  readonly from: number;
  readonly to: number;
}

export const NOTHING_HIDDEN: Hiding = { from: 0, to: 0 };

/** Turns windows of a table of standardised readings, row after row, into the network's inputs and targets. */
export class Windows {
  readonly steps: number;
  /** How far apart one example's steps are. */
  readonly inputStride: number;
  readonly targetStride: number;
  private readonly shape: Shape;
  private readonly lows: Float32Array;
  private readonly highs: Float32Array;
  private readonly signal: Float32Array;
  private readonly means: Float32Array;

  constructor(shape: Shape, channels: readonly Channel[], batchSize: number) {
    this.shape = shape;
    this.steps = stepCount(shape);
    this.inputStride = (batchSize * widthOf(2 * channels.length)) / FLOAT_BYTES;
    this.targetStride = (batchSize * widthOf(channels.length)) / FLOAT_BYTES;
    this.lows = Float32Array.from(channels, (channel) => standardised(channel.low, channel));
    this.highs = Float32Array.from(channels, (channel) => standardised(channel.high, channel));
    this.signal = new Float32Array(this.steps);
    this.means = new Float32Array(shape.window);
  }

  /**
   * The window that starts at row `first`, less what is `hidden`. A reading outside the learnt range counts as
   * missing, so the network can neither follow it nor be thrown by it. A classifier is shown the edge of the range instead, or it
   * would learn to take a missing reading for the fault.
   */
  writeInputs(table: Float32Array, first: number, out: Float32Array, at: number, hidden = NOTHING_HIDDEN): void {
    const { signal, lows, highs, inputStride } = this;
    const { window, levels, classifies } = this.shape;
    const width = lows.length;
    for (let input = 0; input < width; input++) {
      const isAffected = (hidden.input ?? input) === input;
      for (let step = 0; step < window; step++) {
        const reading = table[(first + step) * width + input];
        const value = classifies ? Math.min(highs[input], Math.max(lows[input], reading)) : reading;
        const isShown =
          !(isAffected && step >= hidden.from && step < hidden.to) && value >= lows[input] && value <= highs[input];
        signal[step] = isShown ? value : NaN;
        out[at + step * inputStride + width + input] = isShown ? 0 : 1;
      }
      bridge(signal, window);
      appendDetails(signal, window, levels, this.means);
      for (let step = 0; step < this.steps; step++) out[at + step * inputStride + input] = signal[step];
    }
  }

  /** NaN wherever a missing reading has a part. */
  writeTargets(table: Float32Array, first: number, out: Float32Array, at: number): void {
    const { signal, targetStride } = this;
    const { window, levels } = this.shape;
    const width = this.lows.length;
    for (let input = 0; input < width; input++) {
      for (let step = 0; step < window; step++) signal[step] = table[(first + step) * width + input];
      appendDetails(signal, window, levels, this.means);
      for (let step = 0; step < this.steps; step++) out[at + step * targetStride + input] = signal[step];
    }
  }
}
