import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { seededRandom } from '../../../foundation/random.ts';
import { scratch } from '../../../models/kernels/kernels.ts';
import { adam } from '../../../models/neural/adam.ts';
import { Arena } from '../../../models/neural/arena.ts';
import { descend } from '../../../models/neural/descent.ts';
import { ACTIVATIONS, activation, dense } from '../../../models/neural/layers.ts';
import { huberLoss } from '../../../models/neural/losses.ts';
import { networkOf } from '../../../models/neural/network.ts';
import { multiply } from '../../../models/neural/products.ts';
import { Tape } from '../../../models/neural/tape.ts';

const pytorch = JSON.parse(readFileSync(new URL('pytorch.json', import.meta.url), 'utf8'));

const architecture = (name) => (tape, batchSize) => {
  const input = tape.data(batchSize, 5);
  return { input, output: dense(tape, activation(tape, dense(tape, input, 19), name), 3) };
};

function expectClose(actual, expected, tolerance = 2e-5) {
  expect(actual.length).toBe(expected.length);
  expect(Math.max(...expected.map((value, index) => Math.abs(value - actual[index])))).toBeLessThan(tolerance);
}

describe.each(ACTIVATIONS)('%s', (name) => {
  const expected = pytorch.cases[name];
  function differentiated() {
    const tape = new Tape(true);
    const { input, output } = architecture(name)(tape, 6);
    const loss = huberLoss(tape, output, 1);
    tape.load(Float32Array.from(pytorch.weights));
    tape.arena.write(input.value, Float32Array.from(pytorch.inputs));
    tape.arena.write(loss.targets, Float32Array.from(pytorch.targets));
    tape.forward();
    tape.backward();
    const gradients = tape.parameters.flatMap(({ gradient }) => (gradient ? [...tape.arena.read(gradient)] : []));
    return { tape, output, loss, gradients };
  }

  test("outputs, loss, gradients and three steps of Adam are PyTorch's", () => {
    const { tape, output, loss, gradients } = differentiated();
    expectClose(tape.arena.read(output.value), expected.outputs);
    expectClose([loss.value], expected.loss);
    expectClose(gradients, expected.gradients);
    const step = adam(tape);
    for (let count = 0; count < 3; count++) {
      tape.forward();
      tape.backward();
      step(0.01);
    }
    expectClose(tape.save(), expected.stepped, 1e-4);
  });

  test('gradients agree with finite differences', () => {
    const { tape, loss, gradients } = differentiated();
    const lossAt = (index, change) => {
      tape.load(Float32Array.from(pytorch.weights).with(index, pytorch.weights[index] + change));
      tape.forward();
      return loss.value;
    };
    expectClose(
      gradients.map((_, index) => (lossAt(index, 5e-4) - lossAt(index, -5e-4)) / 1e-3),
      gradients,
      3e-3,
    );
  });

  test('a network survives others growing and overwriting the shared memory', () => {
    const network = networkOf(architecture(name), Float32Array.from(pytorch.weights));
    scratch(scratch(1).length + 1).fill(NaN);
    expectClose(network(Float32Array.from(pytorch.inputs.slice(0, 5))).slice(0, 3), expected.outputs.slice(0, 3));
  });
});

test('a product of any shape is the plain sum of products', () => {
  const size = fc.integer({ min: 1, max: 40 });
  const property = fc.property(size, size, size, (rows, depth, columns) => {
    const random = seededRandom(rows);
    const arena = new Arena();
    const [left, right, out] = [
      [rows, depth],
      [depth, columns],
      [rows, columns],
    ].map(([height, width]) => {
      const matrix = arena.allocate(height, width);
      const values = new Float32Array(height * width).map(() => random.below(19) - 9);
      arena.write(matrix, values);
      return { matrix, values };
    });
    multiply(out.matrix, out.matrix, left.matrix, right.matrix);
    const expected = out.values.map((start, index) => {
      const row = Math.floor(index / columns);
      const factors = left.values.subarray(row * depth, (row + 1) * depth);
      return factors.reduce(
        (sum, factor, step) => sum + factor * right.values[step * columns + (index % columns)],
        start,
      );
    });
    expectClose(arena.read(out.matrix), expected);
  });
  fc.assert(property, { seed: 1 });
});

test('training stops early when the later block gains nothing, and reports its progress', () => {
  const write = (example, floats, inputAt, targetAt) => {
    const random = seededRandom(1000 * example);
    for (let column = 0; column < 5; column++) floats[inputAt + column] = random.normal();
    floats[targetAt] = random.normal();
  };
  const shares = [];
  const schedule = {
    seed: 1,
    batchSize: 8,
    batchesPerRound: 20,
    mostRounds: 100,
    patience: 8,
    checks: 1024,
    rate: 0.01,
    knee: 1,
  };
  const onProgress = (share) => shares.push(share);
  const { rounds } = descend(architecture('tanh'), { count: 80, split: 40, write }, { ...schedule, onProgress });
  expect(rounds).toBeLessThan(30);
  expect(shares).toEqual([...Array.from({ length: rounds }, (_, round) => round / 100), 1]);
});
