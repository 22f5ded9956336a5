import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { architectureOf, weightCount } from '../../../../models/detectors/wavelet-autoencoder/architecture.ts';
import { appendDetails } from '../../../../models/detectors/wavelet-autoencoder/haar.ts';
import { huberLoss } from '../../../../models/neural/losses.ts';
import { Tape } from '../../../../models/neural/tape.ts';

const pytorch = JSON.parse(readFileSync(new URL('fixtures/pytorch.json', import.meta.url), 'utf8'));

function expectClose(actual, expected, tolerance = 1e-5) {
  expect(actual.length).toBe(expected.length);
  expect(Math.max(...expected.map((value, index) => Math.abs(value - actual[index])))).toBeLessThan(tolerance);
}

test("the Haar details are PyWavelets'", () => {
  const signal = new Float32Array(30);
  signal.set(pytorch.haar.signal);
  appendDetails(signal, 16, 3, new Float32Array(16));
  expectClose(signal, [...pytorch.haar.signal, ...pytorch.haar.details]);
});

describe.each(Object.keys(pytorch.cases))('%s', (name) => {
  const { channels, examples, shape, labels = [], logits = [], ...expected } = pytorch.cases[name];
  function run(learns) {
    const tape = new Tape(learns);
    const { input, output } = architectureOf(shape, channels)(tape, examples);
    const loss = huberLoss(tape, output, 1, labels.length);
    const labelRows = labels.flatMap((label) => [label, ...Array(channels - 1).fill(NaN)]);
    tape.load(Float32Array.from(expected.weights));
    tape.arena.write(input.value, Float32Array.from(expected.inputs));
    tape.arena.write(loss.targets, Float32Array.from([...expected.targets, ...labelRows]));
    // Twice, so that anything left over from a pass would show.
    for (let pass = 0; pass < 2; pass++) {
      tape.forward();
      if (learns) tape.backward();
    }
    const gradients = tape.parameters.flatMap(({ gradient }) => (gradient ? [...tape.arena.read(gradient)] : []));
    return { tape, loss, gradients, outputs: tape.arena.read(output.value) };
  }

  test.each([true, false])("outputs and loss are PyTorch's (learning: %s)", (learns) => {
    const { outputs, loss } = run(learns);
    const logitRows = logits.flatMap((logit) => [logit, ...Array(channels - 1).fill(0)]);
    expectClose(outputs, [...expected.rebuilt, ...logitRows]);
    expectClose([loss.value], expected.loss);
  });

  test("gradients are PyTorch's", () => {
    expect(weightCount(shape, channels)).toBe(expected.weights.length);
    expectClose(run(true).gradients, expected.gradients, 2e-6);
  });

  test('gradients agree with finite differences', () => {
    const { tape, loss, gradients } = run(true);
    const lossAt = (index, change) => {
      tape.load(Float32Array.from(expected.weights).with(index, expected.weights[index] + change));
      tape.forward();
      return loss.value;
    };
    const differences = gradients.map((_, index) => (lossAt(index, 1e-3) - lossAt(index, -1e-3)) / 2e-3);
    expectClose(differences, gradients, 1e-3);
  });
});
