import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Frozen } from '../../../models/detectors/moving-pca/frozen.ts';
import { SlidingWindow } from '../../../models/detectors/moving-pca/window.ts';
import { SvmScorer } from '../../../models/detectors/one-class-svm/scorer.ts';
import { solve } from '../../../models/detectors/one-class-svm/smo.ts';
import { fitLine } from '../../../models/detectors/robust-regression/line.ts';
import { componentsOf, fitGaussian } from '../../../models/multivariate/gaussian.ts';
import { sampleColumn } from '../../../models/multivariate/scaling.ts';

const oracle = JSON.parse(readFileSync(new URL('oracles.json', import.meta.url), 'utf8'));
const points = oracle.points.map((point) => Float64Array.from(point));
const probes = oracle.probes.map((point) => Float64Array.from(point));
const scales = Array(3).fill({ centre: 0, spread: 1, resolution: 0 });
const frozen = new Frozen({ ...componentsOf(fitGaussian(points, scales).covariance, points.length), kept: 1 });
const near = (values, digits) => values.map((value) => expect.closeTo(value, digits));

test('T2 and Q match numpy', () => {
  probes.forEach((probe, at) => {
    frozen.score(probe);
    expect([frozen.t2, frozen.q]).toEqual(near([oracle.t2[at], oracle.q[at]], 8));
  });
});

test('a missing input takes the conditional mean that numpy gives', () => {
  probes.forEach((probe, at) => {
    frozen.score(probe.with(0, NaN));
    expect(frozen.conditional.filled[0]).toBeCloseTo(oracle.firstGivenOthers[at], 8);
  });
});

test("the window's eigenvector matches numpy, with the sign of the reference", () => {
  for (const sign of [1, -1]) {
    const window = new SlidingWindow(24, [sign, 0, 0]);
    for (const point of points) window.push(point);
    expect([...window.state.leading].map((value) => sign * value)).toEqual(near(oracle.leadingOfLast24, 5));
  }
});

test('a line through a tenth of outliers matches statsmodels', () => {
  const y = sampleColumn(points, 1).map((value, row) => value + (row % 10 === 0 ? 3 : 0));
  const { intercept, slope, scale } = fitLine(sampleColumn(points, 0), y, 0);
  expect([intercept, slope, scale]).toEqual(near([oracle.line.intercept, oracle.line.slope, oracle.line.scale], 3));
});

test('the boundary and the log kernel sums match scikit-learn', () => {
  const gamma = 0.4;
  const { weights, rho } = solve(points, 0.11, gamma);
  expect(rho).toBeCloseTo(oracle.svm.rho, 2);
  const support = points.map((point, at) => ({ point, weight: weights[at] })).filter(({ weight }) => weight > 0);
  const scorer = new SvmScorer({ scales, gamma, rho, support });
  const scores = probes.map((values) => scorer.score({ time: 0, steps: 1, values }));
  expect(scores).toEqual(
    near(
      oracle.svm.sums.map((sum) => Math.sqrt(1 + Math.log(oracle.svm.rho / sum) / gamma)),
      2,
    ),
  );
});
