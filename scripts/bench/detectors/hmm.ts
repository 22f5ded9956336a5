import { seededRandom } from '../../../foundation/random.ts';
import { baumWelch, guessChain, PSEUDO_COUNT } from '../../../models/detectors/symbolic-hmm/baum-welch.ts';
import { ChainRunner, opening } from '../../../models/detectors/symbolic-hmm/chain.ts';
import type { Bench, Comparison } from '../python-peer.ts';

const SYMBOLS = 8640;
const STATES = 7;
const ITERATIONS = 50;
/** Scoring is too quick for the CPU clock, so it is timed this many at a time. */
const BATCHES = 50;
const REPEATS = 9;

const PEER = `
import numpy, time
from hmmlearn.hmm import CategoricalHMM
def cpu(work): return 1000 * min(timeit.repeat(work, timer=time.process_time, number=1, repeat=${REPEATS}))
symbols = numpy.array(given['symbols']).reshape(-1, 1)
def fit():
    model = CategoricalHMM(${STATES}, n_iter=${ITERATIONS}, tol=-numpy.inf, params='te', init_params='',
        transmat_prior=${1 + PSEUDO_COUNT}, emissionprob_prior=${1 + PSEUDO_COUNT}, implementation='scaling')
    model.startprob_ = numpy.ones(${STATES}) / ${STATES}
    model.transmat_, model.emissionprob_ = numpy.array(given['transitions']), numpy.array(given['emissions'])
    return model.fit(symbols)
model = fit()
assert model.monitor_.iter == ${ITERATIONS}
result = {'fit': cpu(fit), 'score': cpu(lambda: [model.score(symbols) for _ in range(${BATCHES})])}`;

/** The least CPU time of several runs, in milliseconds. */
function cpu(work: () => unknown): number {
  const times = Array.from({ length: REPEATS }, () => {
    const before = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  });
  return Math.min(...times);
}

/** Both start from one guess and run every iteration. Picket computes in single precision, the peer in double. */
export function compare({ python }: Bench): Comparison[] {
  const random = seededRandom(1);
  let load = 0;
  const plain = Array.from({ length: SYMBOLS }, () => {
    if (random.uniform() < 0.2) load = random.below(STATES);
    return load;
  });
  const symbols = Int32Array.from(plain, (symbol, at) => (at === 0 ? opening(symbol) : symbol));
  const guess = guessChain(STATES, STATES, STATES, random);
  const train = () => baumWelch(guess, symbols, ITERATIONS);
  const { chain } = train();
  const fit = cpu(train);
  const score = cpu(() => Array.from({ length: BATCHES }, () => new ChainRunner(chain).logLikelihood(symbols)));
  const theirs = python<{ fit: number; score: number }>(PEER, { symbols: plain, ...guess });
  const shared = { peer: 'hmmlearn', unit: 'ms' };
  return [
    {
      work: 'symbolic-hmm: fit 8,640 symbols, 7 states, 50 iterations',
      ...shared,
      ours: fit,
      theirs: theirs.fit,
      target: 2,
    },
    {
      work: 'symbolic-hmm: score 8,640 symbols',
      ...shared,
      ours: score / BATCHES,
      theirs: theirs.score / BATCHES,
      target: 4,
    },
  ];
}
