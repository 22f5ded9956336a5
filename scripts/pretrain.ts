// Rebuilds the shipped models from the seeded plants, byte for byte. Takes another output folder as its argument.
import { join } from 'node:path';
import { Bridge, GAUGES } from '../drivers/simulator/bridge/plant.ts';
import { randomStation } from '../drivers/simulator/pump-station/design.ts';
import { addWeather, radarHistory } from '../drivers/simulator/pump-station/history.ts';
import { PumpStation } from '../drivers/simulator/pump-station/plant.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../foundation/duration.ts';
import { learnPrior } from '../models/detectors/any-level/learn-prior.ts';
import type { Model } from '../models/model.ts';
import { encodeModel } from '../models/model-file.ts';
import { train } from '../models/pipeline/train.ts';
import { ROOT, writeAtomically } from './build/files.ts';
import { steamEfficiency, steamRunUp, windBlades, windIcing } from './pretrain/turbines.ts';

const SEED = 1;
const START = Date.UTC(2026, 0, 1);
const HISTORY = 8 * DAY;

function pumpStationLevel(): Model {
  const every = 15 * SECOND;
  const station = new PumpStation(SEED, START);
  const times = Float64Array.from({ length: HISTORY / every }, (_, row) => START + row * every);
  const levels = radarHistory(station, START, HISTORY, every);
  const table = { columns: ['radar.level'], times, values: [levels] };
  const { model, notes } = train([{ table }], {
    kind: 'discord',
    settings: { interval: '1m', window: '20m', falseAlarmsPerMonth: 1 },
  });
  for (const note of notes) console.error(note);
  // To about a millimetre, the radar's own step. Further digits would add 13 KB to every code release.
  const [level] = model.parameters as { samples: number[] }[];
  level.samples = level.samples.map((sample) => Number(sample.toFixed(3)));
  return model;
}

/** Stations 1 to 60, a week each, polled every one or two minutes. Figures are measured on other seeds. */
function anyLevel(): Model {
  const histories = Array.from({ length: 60 }, (_, index) => {
    const [seed, stride] = [SEED + index, 1 + (index % 2)];
    const start = START + index * HOUR;
    const station = new PumpStation(seed, start, randomStation(seed));
    addWeather(station, seed, start + DAY, start + 7 * DAY);
    const values = Array.from(radarHistory(station, start, 7 * DAY, stride * MINUTE));
    return { values, steps: values.map(() => stride) };
  });
  const parameters = { prior: learnPrior(histories, MINUTE) };
  return { kind: 'any-level', inputs: ['level'], interval: MINUTE, threshold: 1, parameters };
}

/** A whole year, so that the model has seen every season. */
function bridgeStrain(): Model {
  const every = 10 * MINUTE;
  const bridge = new Bridge(SEED, START);
  const times = Float64Array.from({ length: (365 * DAY) / every }, (_, row) => START + row * every);
  const values = GAUGES.map(() => new Float64Array(times.length));
  times.forEach((time, row) => {
    bridge.advanceTo(time);
    for (const [gauge, strain] of bridge.strains.entries()) values[gauge][row] = strain;
  });
  const table = { columns: GAUGES.map(({ name }) => `strain.${name}`), times, values };
  const { model, notes } = train([{ table }], { kind: 'robust-regression', settings: { falseAlarmsPerMonth: 0.1 } });
  for (const note of notes) console.error(note);
  return model;
}

const MODELS = {
  'bridge-strain.model': bridgeStrain,
  'level.model': anyLevel,
  'pump-station-level.model': pumpStationLevel,
  'steam-efficiency.model': steamEfficiency,
  'steam-run-up.model': steamRunUp,
  'wind-blades.model': windBlades,
  'wind-icing.model': windIcing,
};

const folder = process.argv[2] ?? join(ROOT, 'models/pretrained');
for (const [name, build] of Object.entries(MODELS)) {
  writeAtomically(join(folder, name), encodeModel(build()));
  console.log(join(folder, name));
}
