// Rebuilds the shipped models from the seeded plants, byte for byte. Takes another output folder as its argument.
import { join } from 'node:path';
import { PumpStation } from '../drivers/simulator/pump-station/plant.ts';
import { DAY, MINUTE } from '../foundation/duration.ts';
import type { Model } from '../models/model.ts';
import { encodeModel } from '../models/model-file.ts';
import { train } from '../models/pipeline/train.ts';
import { ROOT, writeAtomically } from './build/files.ts';

const SEED = 1;
const START = Date.UTC(2026, 0, 1);
const HISTORY = 14 * DAY;

function pumpStationLevel(): Model {
  const station = new PumpStation(SEED, START);
  const times = Float64Array.from({ length: HISTORY / MINUTE }, (_, row) => START + row * MINUTE);
  const levels = times.map((time) => {
    station.advanceTo(time);
    return station.radarLevel;
  });
  const table = { columns: ['radar.level'], times, values: [levels] };
  const { model, notes } = train([{ table }], {
    kind: 'discord',
    settings: { window: '20m', falseAlarmsPerMonth: 0.5 },
  });
  for (const note of notes) console.error(note);
  return model;
}

const MODELS = { 'pump-station-level.model': pumpStationLevel };

const folder = process.argv[2] ?? join(ROOT, 'models/pretrained');
for (const [name, build] of Object.entries(MODELS)) {
  writeAtomically(join(folder, name), encodeModel(build()));
  console.log(join(folder, name));
}
