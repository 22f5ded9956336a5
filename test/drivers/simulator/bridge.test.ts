import { expect, test } from 'vitest';
import { readAsset } from '../../../agent/assets.ts';
import { Bridge } from '../../../drivers/simulator/bridge/plant.ts';
import { DAY, HOUR } from '../../../foundation/duration.ts';
import { decodeModel } from '../../../models/model-file.ts';
import { createPipeline } from '../../../models/pipeline/pipeline.ts';

const model = decodeModel(readAsset('models/pretrained/bridge-strain.model'), 'bridge-strain.model');

function watch(bridge, start, span) {
  const pipeline = createPipeline(model);
  for (let time = start; time < start + span && !pipeline.inAlarm; time += model.interval) {
    bridge.advanceTo(time);
    pipeline.push(time, bridge.strains, NaN);
  }
  return pipeline;
}

test('the shipped model is quiet through another healthy year', () => {
  const start = Date.UTC(2027, 0, 1);
  expect(watch(new Bridge(2, start), start, 365 * DAY).inAlarm).toBe(false);
});

test.each([0, 3, 6, 9])(
  'in month %i it catches the loss of stiffness within three hours, and blames span 2',
  (month) => {
    const start = Date.UTC(2027, month, 1);
    const bridge = new Bridge(3, start);
    bridge.faults.add('stiffness-loss');
    const pipeline = watch(bridge, start, 3 * HOUR);
    expect(pipeline.inAlarm).toBe(true);
    expect(pipeline.explain(model.inputs.map((name) => ({ name }))).blame).toEqual([2]);
  },
);
