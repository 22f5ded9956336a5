// Counts the storms that page, and the pump failures that are held, through level monitors beside a wet well.
// Takes the first seed and the number of stations as its arguments.
import { shippedModel } from '../../agent/shipped-models.ts';
import { randomStation, type StationDesign } from '../../drivers/simulator/pump-station/design.ts';
import { radarHistory } from '../../drivers/simulator/pump-station/history.ts';
import { PumpStation } from '../../drivers/simulator/pump-station/plant.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../foundation/duration.ts';
import { seededRandom } from '../../foundation/random.ts';
import type { Model } from '../../models/model.ts';
import { decodeModel } from '../../models/model-file.ts';
import type { Fault } from '../../models/pipeline/contract.ts';
import { createPipeline } from '../../models/pipeline/pipeline.ts';
import { train } from '../../models/pipeline/train.ts';
import { Well } from '../../models/wet-well/well.ts';

/** The rules were tuned on seeds below 100. */
const [FIRST_SEED = 201, STATIONS = 16] = process.argv.slice(2).map(Number);
const POLL = 10 * SECOND;
const TRAINING = 14 * DAY;
const WARM_UP = 2 * DAY;
/** Not a whole day, so that trials begin at all hours. */
const TRIAL = 20 * HOUR;
const FAILURE = 6 * HOUR;
const TRIALS = ['pump1-blocked', 'storm', 'pump1-airlocked', 'storm', 'both-weak', 'storm'] as const;
const ROUNDS = 2;

function wellOf({ area, overflowLevel }: StationDesign): Well {
  const shape = { areas: [[0, area]] as [number, number][], overflow: overflowLevel, unit: { name: 'm', metres: 1 } };
  const pumps = { pumps: ['p1', 'p2'], isVariableSpeed: false, areTwins: true, capacityLoss: 0.1, mostStarts: 15 };
  const standing = new Set<string>();
  return new Well(
    { ...shape, ...pumps, warning: HOUR, every: POLL },
    {
      stands: (name) => standing.has(name),
      raise: (name) => standing.add(name),
      clear: (name) => standing.delete(name),
      record() {},
      isInMaintenance: () => false,
    },
  );
}

function trainAuto(plant: PumpStation): Model {
  const levels = radarHistory(plant, 0, TRAINING, MINUTE);
  const table = { columns: ['level'], times: levels.map((_, row) => row * MINUTE), values: [levels] };
  return train([{ table }], { kind: 'auto', settings: {} }).model;
}

/** What happened in each trial at one station. */
function* trialsAt(seed: number): Generator<Set<string>> {
  const random = seededRandom(seed);
  const plant = new PumpStation(seed, 0, randomStation(seed));
  const well = wellOf(plant.design);
  const models = {
    'picket:level': decodeModel(shippedModel('picket:level') as Buffer, 'level'),
    auto: trainAuto(plant),
  };
  const monitors = Object.entries(models).map(([name, model]) => ({ name, pipeline: createPipeline(model) }));
  const faults = new Map<string, Fault | undefined>();
  let time = TRAINING;

  function run(span: number, seen = new Set<string>()): void {
    for (const end = time + span; time < end; time += POLL) {
      plant.advanceTo(time);
      for (const [index, { running }] of plant.pumps.entries()) well.see(time, 1 + index, Number(running));
      well.see(time, 0, plant.radarLevel);
      if (well.weather.isStorm(time)) seen.add('taken for a storm');
      for (const { name, pipeline } of monitors) {
        const wasInAlarm = pipeline.inAlarm;
        pipeline.push(time, [plant.radarLevel], NaN);
        if (!pipeline.inAlarm) continue;
        if (!wasInAlarm) faults.set(name, pipeline.explain([{ name: 'level' }]).fault);
        seen.add(`${name} alarms`);
        seen.add(`${name} ${well.excuses(time, faults.get(name)) ? 'is held' : 'pages'}`);
      }
    }
  }

  run(WARM_UP + DAY * random.uniform());
  // The well's first dry days stand for the fortnight that `auto` saw, which it would take long to poll.
  const { peaks } = well.memory;
  well.memory.peaks = Array.from({ length: TRAINING / DAY }, (_, day) => peaks[day % peaks.length]);
  for (let trial = 0; trial < ROUNDS * TRIALS.length; trial++) {
    const kind = TRIALS[trial % TRIALS.length];
    const seen = new Set([kind === 'storm' ? 'storm' : 'failure']);
    const [length, severity] = [random.uniform(), random.uniform()];
    if (kind === 'storm') plant.addStorm({ start: time, duration: (3 + 7 * length) * HOUR, peak: 0.4 + severity });
    else if (kind === 'both-weak') for (const pump of plant.pumps) pump.capacityLoss = 0.5 + severity / 2;
    else plant.faults.add(kind);
    run(FAILURE, seen);
    plant.faults.clear();
    for (const pump of plant.pumps) pump.capacityLoss = 0;
    run(TRIAL - FAILURE, seen);
    yield seen;
  }
}

const trials = Array.from({ length: STATIONS }, (_, index) => [...trialsAt(FIRST_SEED + index)]).flat();
const count = (...facts: string[]): number => trials.filter((seen) => facts.every((fact) => seen.has(fact))).length;
const outcomes = ['picket:level', 'auto'].flatMap((name) => [`${name} alarms`, `${name} is held`, `${name} pages`]);
console.log(`| | Of ${count('storm')} storms | Of ${count('failure')} pump failures |\n|---|---|---|`);
for (const outcome of ['taken for a storm', ...outcomes]) {
  console.log(`| ${outcome} | ${count('storm', outcome)} | ${count('failure', outcome)} |`);
}
