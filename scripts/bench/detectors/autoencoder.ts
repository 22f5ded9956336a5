import { join } from 'node:path';
import { seededRandom } from '../../../foundation/random.ts';
import { architectureOf } from '../../../models/detectors/wavelet-autoencoder/architecture.ts';
import { adam } from '../../../models/neural/adam.ts';
import type { Matrix } from '../../../models/neural/arena.ts';
import { huberLoss } from '../../../models/neural/losses.ts';
import { networkOf } from '../../../models/neural/network.ts';
import { Tape } from '../../../models/neural/tape.ts';
import type { Bench, Comparison } from '../python-peer.ts';

const CHANNELS = 8;
const BATCH_SIZE = 16;
const SHAPE = { window: 64, levels: 3, hidden: 32, filters: 16, classifies: true };
const RUNS = 12;
const CALLS = { step: 5, forward: 50 };
const REFERENCE = join(import.meta.dirname, '../../../test/models/detectors/wavelet-autoencoder/reference.py');

const PEER = `
import runpy, time, torch
torch.set_num_threads(1)
reference = runpy.run_path(given['reference'])
def cpu_time(work, calls):
    return 1000 * min(timeit.repeat(work, timer=time.process_time, number=calls, repeat=${RUNS})) / calls
result = {}
for branch in ('Branch', 'FoldedBranch'):
    model = reference['Autoencoder'](${CHANNELS}, **given['shape'], branch=reference[branch])
    optimiser = torch.optim.Adam([w for w in model.parameters() if w.requires_grad], fused=True)
    inputs = torch.randn(sum(model.lengths), ${BATCH_SIZE}, ${2 * CHANNELS})
    targets, labels, one = torch.randn(len(inputs), ${BATCH_SIZE}, ${CHANNELS}), torch.ones(${BATCH_SIZE}), inputs[:, :1].clone()
    def step():
        optimiser.zero_grad()
        rebuilt, logits = model(inputs)
        (reference['loss_of'](rebuilt, targets) + torch.nn.functional.binary_cross_entropy_with_logits(logits, labels)).backward()
        optimiser.step()
    result[branch] = {'step': cpu_time(step, ${CALLS.step})}
    model.eval()
    with torch.inference_mode():
        result[branch]['forward'] = cpu_time(lambda: model(one), ${CALLS.forward})`;

type Times = Record<keyof typeof CALLS, number>;

/** The milliseconds of processor time for one call, in the fastest of several runs. */
function cpuTime(work: () => unknown, calls: number): number {
  const times = Array.from({ length: RUNS }, () => {
    const start = process.cpuUsage();
    for (let call = 0; call < calls; call++) work();
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1000 / calls;
  });
  return Math.min(...times);
}

function measure(): Times & { readonly weights: number } {
  const random = seededRandom(1);
  const noise = ({ rows, columns }: Matrix): Float32Array =>
    new Float32Array(rows * columns).map(() => random.normal());
  const architecture = architectureOf(SHAPE, CHANNELS);
  const tape = new Tape(true);
  const { input, output } = architecture(tape, BATCH_SIZE);
  const { targets } = huberLoss(tape, output, 1, BATCH_SIZE);
  const move = adam(tape);
  tape.initialise(random);
  tape.arena.write(input.value, noise(input.value));
  tape.arena.write(targets, noise(targets).fill(1, -BATCH_SIZE * CHANNELS));
  const step = cpuTime(() => {
    tape.forward();
    tape.backward();
    move(0.001);
  }, CALLS.step);
  const weights = tape.save();
  const network = networkOf(architecture, weights);
  const one = noise({ ...input.value, rows: input.value.rows / BATCH_SIZE });
  return { step, forward: cpuTime(() => network(one), CALLS.forward), weights: weights.length };
}

/** PyTorch runs the decoder as it is usually written, a cell at a time, and again with Picket's folding of its weights. */
export function compare({ python }: Bench): Comparison[] {
  const ours = measure();
  const theirs = python<Record<string, Times>>(PEER, { reference: REFERENCE, shape: SHAPE });
  const works = { step: `training step of ${BATCH_SIZE}`, forward: 'forward pass' };
  return Object.entries({ Branch: 'PyTorch', FoldedBranch: 'PyTorch, folded decoder' }).flatMap(([branch, peer]) =>
    (['step', 'forward'] as const).map((work) => ({
      work: `wavelet-autoencoder: ${works[work]}, ${ours.weights.toLocaleString('en')} weights`,
      peer,
      unit: 'ms',
      ours: ours[work],
      theirs: theirs[branch][work],
      target: 2,
    })),
  );
}
