// The contract for a kind that brings its own data as KIND.contract.ts: `runs` to train on, and the columns `well` and
// `faulty`, which differ only in the rows from 300 to 340.
import { existsSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import { describe, expect, test } from 'vitest';
import { KIND_NAMES } from '../../../models/detectors/kinds.ts';
import { decodeModel, encodeModel } from '../../../models/model-file.ts';
import { createPipeline } from '../../../models/pipeline/pipeline.ts';
import { train } from '../../../models/pipeline/train.ts';
import { replay } from '../signals.ts';

const fileOf = (kind) => new URL(`${kind}.contract.ts`, import.meta.url);

describe.each(KIND_NAMES.filter((kind) => existsSync(fileOf(kind))))('%s', async (kind) => {
  const { runs, well, faulty, settings = {} } = await import(fileOf(kind).pathname);
  const fit = () => train(runs, { kind, settings }).model;
  const model = fit();
  const whole = replay(model, faulty);

  test('training twice gives the same bytes, which score the same when read', () => {
    const bytes = encodeModel(fit());
    expect(Buffer.compare(bytes, encodeModel(model))).toBe(0);
    expect(replay(decodeModel(bytes, 'a.model'), faulty)).toEqual(whole);
  });

  test('healthy data raises no alarm, even with scattered missing values', () => {
    const holed = well.map((column, input) => column.map((value, row) => (row % (7 + input) === 0 ? NaN : value)));
    expect(replay(model, well).alarms).not.toContain(true);
    expect(replay(model, holed).alarms).not.toContain(true);
  });

  test('a fault is one alarm, which ends', () => {
    expect(whole.messages).toHaveLength(1);
    expect(whole.alarms.slice(310, 340)).not.toContain(false);
    expect(whole.alarms.slice(400)).not.toContain(true);
  });

  test('a score uses no later row', () => {
    expect(whole.scores.slice(0, 300)).toEqual(replay(model, well).scores.slice(0, 300));
  });

  test('an alarm stands while the faulty input is missing', () => {
    const values = faulty.map((column, input) =>
      column[320] === well[input][320] ? column : column.slice().fill(NaN, 320),
    );
    expect(replay(model, values).alarms.slice(310)).not.toContain(false);
  });

  test.each([0, 150, 301, 320, 341])('saved at row %i, it carries on with the same scores', (row) => {
    const first = createPipeline(model);
    replay(model, faulty, { pipeline: first, to: row });
    const pipeline = createPipeline(model, { saved: deserialize(serialize(first.save())) });
    const { scores, alarms } = replay(model, faulty, { pipeline, from: row });
    expect([scores, alarms]).toEqual([whole.scores.slice(row), whole.alarms.slice(row)]);
  });

  test('an alarm from before a restart stands while the fault does, then clears', () => {
    const { alarms } = replay(model, faulty, { pipeline: createPipeline(model, { inAlarm: true }), from: 310 });
    expect(alarms.slice(0, 30)).not.toContain(false);
    expect(alarms.at(-1)).toBe(false);
  });
});
