import { seededRandom } from '../../../foundation/random.ts';
import { oneClassSvm } from '../../../models/detectors/one-class-svm/index.ts';
import type { Bench, Comparison } from '../python-peer.ts';

const ROWS = 5000;
const INPUTS = [...'abcdefgh'];

const PEER = `
import numpy
from sklearn.svm import OneClassSVM
rows = numpy.array(given)
svm = OneClassSVM(nu=0.05, gamma=1 / rows.shape[1])
result = {'fit': fastest(lambda: svm.fit(rows)), 'score': fastest(lambda: svm.score_samples(rows))}`;

/** Picket's times include standardising and blame, and it scores one row at a time; the peer scores a batch. */
export function compare({ fastest, python }: Bench): Comparison[] {
  const random = seededRandom(1);
  const rows = Array.from({ length: ROWS }, (_, time) => ({
    time,
    steps: 1,
    values: Float64Array.from(INPUTS, () => random.normal()),
  }));
  const train = () => oneClassSvm.fit(rows, { nu: 0.05 }, { inputs: INPUTS, interval: 1, seed: 1 });
  const detector = oneClassSvm.detector(train(), { interval: 1, threshold: Infinity });
  const fit = fastest(train);
  const score = fastest(() => rows.map((row) => detector.score(row)));
  const theirs = python<{ fit: number; score: number }>(
    PEER,
    rows.map(({ values }) => [...values]),
  );
  const peer = 'scikit-learn';
  const perRow = 1000 / ROWS;
  return [
    { work: 'one-class-svm: fit 5,000 x 8, nu 0.05', peer, unit: 'ms', ours: fit, theirs: theirs.fit, target: 2 },
    {
      work: 'one-class-svm: score a row',
      peer,
      unit: 'us',
      ours: score * perRow,
      theirs: theirs.score * perRow,
      target: 4,
    },
  ];
}
