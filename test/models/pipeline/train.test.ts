import { expect, test } from 'vitest';
import { createPipeline } from '../../../models/pipeline/pipeline.ts';
import { train, withGate } from '../../../models/pipeline/train.ts';
import { EVERY, healthy, replay, tableOf, trained } from '../signals.ts';

const kind = 'sensor-check';

test('the interval is that of the slowest column, not of the rows that two devices share', () => {
  const times = Float64Array.from({ length: 1000 }, (_, row) => 1000 * (row >> 1) + 7 * (row % 2));
  const values = [0, 1].map((device) => healthy(1000).map((value, row) => (row % 2 === device ? value : NaN)));
  expect(train([{ table: { columns: ['a', 'b'], times, values } }], { kind, settings: {} }).model.interval).toBe(1000);
});

test('rows that are labelled abnormal, or from a stopped machine, are not learnt', () => {
  const table = tableOf([healthy(960).fill(90, 300, 600)]);
  const isBad = table.values[0].map((value) => Number(value === 90));
  const labelled = train([{ table, abnormal: Uint8Array.from(isBad) }], { kind, settings: {} }).model;
  const gated = train([{ table, gate: isBad.map((bad) => 1 - bad) }], { kind, settings: {}, gate: 'on' }).model;
  expect(labelled.parameters[0].high).toBeLessThan(3);
  expect(gated.parameters[0].high).toBeLessThan(3);
  expect(gated.gate).toEqual(withGate(labelled, 'on').gate);
});

test('a history too short for the false-alarm rate is said to be so', () => {
  const notes = (every) => train([{ table: tableOf([healthy(960)], every) }], { kind, settings: {} }).notes;
  expect(notes(EVERY)).toEqual([]);
  expect(notes(50)).toEqual([expect.stringContaining('too short to promise 1 false alarm a month')]);
});

test('too few rows, and wrong settings, are refused with the reason', () => {
  expect(() => trained(kind, [healthy(20)])).toThrow('Column "a" has 20 usable rows');
  expect(() => trained('discord', [healthy(960)], { windw: '2h', seed: 'x' })).toThrow(
    /"seed".*\n.*Did you mean "window"/,
  );
  expect(() => trained('discord', [healthy(960)], { window: '1s' })).toThrow('must be 4 to 512');
  expect(() => trained('state', [healthy(9)])).toThrow('state needs the setting "is"');
});

test('state saved by another model is ignored, and a stated alarm state overrides a saved one', () => {
  const [low, high] = [1, 9].map((above) => trained('limit', [healthy(9)], { above }));
  const pipeline = createPipeline(low);
  replay(low, [healthy(9)], { pipeline });
  const saved = pipeline.save();
  const starts = [
    createPipeline(low, { saved }),
    createPipeline(high, { saved }),
    createPipeline(low, { saved, inAlarm: false }),
  ];
  expect(starts.map((each) => each.inAlarm)).toEqual([true, false, false]);
});
