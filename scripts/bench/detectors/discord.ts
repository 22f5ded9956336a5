import { seededRandom } from '../../../foundation/random.ts';
import type { Reference } from '../../../models/detectors/discord/reference.ts';
import { RECENT_SAMPLES, Search } from '../../../models/detectors/discord/search.ts';
import { newUsualPeak } from '../../../models/detectors/usual-peak.ts';
import type { Bench, Comparison } from '../python-peer.ts';

const WINDOW = 288;
const BAND = 14;
const ROUNDS = 5;
const CPU_TIME = `
import time, numpy as np
def timed(work):
    start = time.process_time(); value = work(); return 1000 * (time.process_time() - start), value
history, stream = np.array(given['history']), np.array(given['stream'])
`;
const AAMPI = `${CPU_TIME}
import stumpy, sys
# The opening all-pairs profile takes minutes, and an update neither reads it for its own result nor is slowed by it.
module = sys.modules['stumpy.aampi']
module.aamp = lambda T, m, **_: np.tile(np.array([0.0, -1, -1, -1]), (len(T) - m + 1, 1))
search = stumpy.aampi(history, ${WINDOW}, egress=False)
times = [timed(lambda: search.update(sample))[0] for sample in stream[:${WINDOW}]]
windows = np.lib.stride_tricks.sliding_window_view(history, ${WINDOW})
result = {'time': min(part.mean() for part in np.array_split(times, ${ROUNDS})), 'distance': min(np.linalg.norm(each - stream[:${WINDOW}]) for each in windows)}
assert abs(search.left_P_[-1] - result['distance']) < 1e-6
`;
const CDIST_DTW = `${CPU_TIME}
from tslearn.metrics import cdist_dtw
windows = np.lib.stride_tricks.sliding_window_view(history, ${WINDOW})[:, :, None].copy()
runs = [timed(lambda: cdist_dtw(stream[None, :${WINDOW}, None], windows, global_constraint='sakoe_chiba', sakoe_chiba_radius=${BAND}).min()) for _ in range(3)]
result = {'time': min(run[0] for run in runs), 'distance': runs[0][1]}
`;

/** A daily cycle at 5 min, with noise. */
function levels(length: number, seed: number): number[] {
  const random = seededRandom(seed);
  return Array.from({ length }, (_, row) => Math.sin((2 * Math.PI * row) / WINDOW) + 0.1 * random.normal());
}

/** Through the detector's own scorer, set so that its score is the plain distance. CPU milliseconds a row. */
function ours(history: number[], stream: number[], rows: number, band?: number): { time: number; distance: number } {
  const reference: Reference = {
    window: WINDOW,
    levelWeight: 1,
    band,
    centre: 0,
    scale: 1,
    resolution: 1,
    samples: history,
    excluded: [],
    distance: newUsualPeak(1e9, 0.75),
  };
  const context = { interval: 1, threshold: band ? 0 : Infinity };
  let search = new Search(reference, context);
  const distance = stream.slice(0, WINDOW).map((value) => search.score(value, 1))[WINDOW - 1] * Math.sqrt(WINDOW);
  if (!band) {
    // Healthy rows join the reference, so the history's end is streamed in: both sides then search as many windows.
    search = new Search({ ...reference, samples: history.slice(0, -RECENT_SAMPLES) }, context);
    for (const value of [...history.slice(-RECENT_SAMPLES), ...stream.slice(0, WINDOW)]) search.score(value, 1);
  }
  const times = Array.from({ length: ROUNDS }, (_, round) => {
    const start = process.cpuUsage();
    for (let row = 0; row < rows; row++) search.score(stream[(WINDOW + round * rows + row) % stream.length], 1);
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1000 / rows;
  });
  return { time: Math.min(...times), distance };
}

export function compare(bench: Bench): Comparison[] {
  const healthy = levels(10 * WINDOW, 2);
  const random = seededRandom(3);
  // Wild swings within the usual range, against which the lower bounds prune least.
  const anomalous = healthy.map((_, row) => Math.sin(row / 5) + 0.3 * random.normal());
  const cases = [
    {
      work: 'Euclidean update',
      peer: 'stumpy',
      script: AAMPI,
      length: 8640,
      stream: healthy,
      rows: 20_000,
      target: 200,
    },
    {
      work: 'Euclidean update',
      peer: 'stumpy',
      script: AAMPI,
      length: 105_120,
      stream: healthy,
      rows: 2000,
      target: 200,
    },
    {
      work: 'DTW, anomalous window',
      peer: 'tslearn',
      script: CDIST_DTW,
      length: 8640,
      stream: anomalous,
      rows: 10,
      band: BAND,
      target: 60,
    },
  ];
  return cases.map(({ work, peer, script, length, stream, rows, band, target }) => {
    const history = levels(length, 1);
    const own = ours(history, stream, rows, band);
    const theirs = bench.python<typeof own>(script, { history, stream });
    if (!(Math.abs(own.distance - theirs.distance) < 1e-9))
      throw new Error(`${work}: ${own.distance}, but ${peer} finds ${theirs.distance}`);
    return {
      work: `discord: ${work}, history ${length}`,
      peer,
      unit: 'ms',
      ours: own.time,
      theirs: theirs.time,
      target,
    };
  });
}
