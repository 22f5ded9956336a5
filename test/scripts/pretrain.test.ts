import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listAssets, readAsset } from '../../agent/assets.ts';
import { PumpStation } from '../../drivers/simulator/pump-station/plant.ts';
import { DAY, MINUTE } from '../../foundation/duration.ts';
import { decodeModel } from '../../models/model-file.ts';
import { createPipeline } from '../../models/pipeline/pipeline.ts';
import { ROOT } from '../../scripts/build/files.ts';
import { scratchFolder } from '../rigs/picket.ts';

test('the shipped models are what `npm run pretrain` builds', () => {
  const folder = scratchFolder();
  execFileSync(process.execPath, [join(ROOT, 'scripts/pretrain.ts'), folder]);
  expect(readdirSync(folder)).toEqual(listAssets('models/pretrained'));
  for (const name of readdirSync(folder)) {
    expect(readFileSync(join(folder, name)).equals(readAsset(`models/pretrained/${name}`)), name).toBe(true);
  }
});

test.each([14, 15, 16])('on station %i the level model is quiet for a week, then catches a blocked pump', (seed) => {
  const name = 'models/pretrained/pump-station-level.model';
  const pipeline = createPipeline(decodeModel(readAsset(name), name));
  const station = new PumpStation(seed, 0);
  let time = 0;
  while (!pipeline.inAlarm && time < 8 * DAY) {
    time += MINUTE / 4;
    if (time === 7 * DAY) station.faults.add('pump1-blocked');
    station.advanceTo(time);
    pipeline.push(time, [station.radarLevel], NaN);
  }
  expect(time).toBeGreaterThan(7 * DAY);
  expect(time).toBeLessThan(7 * DAY + 60 * MINUTE);
});
