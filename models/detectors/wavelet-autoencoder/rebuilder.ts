import type { Channel } from '../../neural/channel.ts';
import { type Network, networkOf } from '../../neural/network.ts';
import { architectureOf, type Branch, branchesOf, type Shape } from './architecture.ts';
import { Windows } from './windows.ts';

/** Runs a trained network on one window at a time, and measures how well it is rebuilt. */
export class Rebuilder {
  readonly branches: readonly Branch[];
  /** For each input and then each branch: the sum of squared errors, and how many terms it has. */
  readonly squares: Float64Array;
  readonly counts: Float64Array;
  private readonly network: Network;
  private readonly windows: Windows;
  private readonly inputs: Float32Array;
  private readonly targets: Float32Array;
  private readonly outputs: Float32Array;

  constructor(shape: Shape, channels: readonly Channel[], weights: Float32Array) {
    this.branches = branchesOf(shape);
    this.network = networkOf(architectureOf(shape, channels.length), weights);
    this.windows = new Windows(shape, channels, 1);
    this.inputs = new Float32Array(this.windows.steps * this.windows.inputStride);
    this.targets = new Float32Array(this.windows.steps * this.windows.targetStride);
    this.outputs = new Float32Array(this.targets.length + this.windows.targetStride);
    this.squares = new Float64Array(channels.length * this.branches.length);
    this.counts = new Float64Array(this.squares.length);
  }

  /** Of the classification head, if there is one. */
  get logit(): number {
    return this.outputs[this.targets.length];
  }

  /** Standardised, at a step of the latest window. */
  rebuilt(step: number, input: number): number {
    return this.outputs[step * this.windows.targetStride + input];
  }

  /** What `logit` would be without one input. The latest window's results stay as they are. */
  logitWithout(table: Float32Array, input: number): number {
    this.windows.writeInputs(table, 0, this.inputs, 0, { input, from: 0, to: Infinity });
    return this.network(this.inputs)[this.targets.length];
  }

  rebuild(table: Float32Array, firstRow: number): void {
    const { windows, targets, branches } = this;
    windows.writeInputs(table, firstRow, this.inputs, 0);
    windows.writeTargets(table, firstRow, targets, 0);
    this.outputs.set(this.network(this.inputs));
    for (let place = 0; place < this.squares.length; place++) {
      const input = Math.floor(place / branches.length);
      const { first, length } = branches[place % branches.length];
      let sum = 0;
      let count = 0;
      for (let step = first; step < first + length; step++) {
        const error = targets[step * windows.targetStride + input] - this.rebuilt(step, input);
        if (Number.isNaN(error)) continue;
        sum += error * error;
        count++;
      }
      this.squares[place] = sum;
      this.counts[place] = count;
    }
  }
}
