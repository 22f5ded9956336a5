import { existsSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { KIND_NAMES } from '../../../models/detectors/kinds.ts';
import { decodeModel, encodeModel } from '../../../models/model-file.ts';
import { createPipeline } from '../../../models/pipeline/pipeline.ts';
import { EVERY, healthy, replay, trained } from '../signals.ts';

const SETTINGS = { limit: { above: 4 }, state: { is: 50 } };
const history = [healthy(960, 1), healthy(960, 2)];
const well = () => [healthy(600, 3), healthy(600, 4)];
const faulty = () => [healthy(600, 3), healthy(600, 4).fill(50, 300, 340)];

const GENERIC = KIND_NAMES.filter((kind) => !existsSync(new URL(`${kind}.contract.ts`, import.meta.url)));
const CASES = [
  ...GENERIC.map((kind) => [kind, kind, SETTINGS[kind]]),
  ['auto with guests', 'auto', { with: ['discord', 'one-class-svm'] }],
];

// A kind for which these signals make no sense brings its own, and is tested by own-data-contract.test.ts.
describe.each(CASES)('%s', (_title, kind, settings) => {
  const fit = (values = history, every = EVERY) => trained(kind, values, settings, every);
  const model = fit();
  const whole = replay(model, faulty());
  const alarmed = () => {
    const pipeline = createPipeline(model);
    replay(model, faulty(), { pipeline, to: 320 });
    return pipeline;
  };

  test('training twice gives the same bytes', () => {
    expect(Buffer.compare(encodeModel(fit()), encodeModel(model))).toBe(0);
  });

  test('a model read from its file scores the same', () => {
    expect(replay(decodeModel(encodeModel(model), 'a.model'), faulty())).toEqual(whole);
  });

  test('healthy data is scored and raises no alarm', () => {
    const { scores, alarms } = replay(model, well());
    expect(scores.slice(50).every(Number.isFinite)).toBe(true);
    expect(alarms).not.toContain(true);
  });

  test('a gross fault is one alarm, which starts at once, blames its input and ends', () => {
    expect(whole.alarms.indexOf(true)).toBe(300);
    expect(whole.alarms.slice(300, 340)).not.toContain(false);
    expect(whole.alarms.slice(400)).not.toContain(true);
    expect(whole.messages).toEqual([expect.stringMatching(/^b .*50 m/)]);
    expect(alarmed().explain([{ name: 'a' }, { name: 'b' }]).blame).toEqual([1]);
  });

  test('a score uses no later row', () => {
    expect(whole.scores.slice(0, 300)).toEqual(replay(model, well()).scores.slice(0, 300));
  });

  test('an alarm stands while the blamed input is missing, however healthy the other', () => {
    const values = faulty();
    values[1].fill(NaN, 320);
    expect(replay(model, values).alarms.slice(300)).not.toContain(false);
  });

  test('scattered missing values raise no alarm', () => {
    const values = well().map((column, input) => column.map((value, row) => (row % (7 + input) === 0 ? NaN : value)));
    expect(replay(model, values).alarms).not.toContain(true);
  });

  test.each([2, 3, 10])('data %i times slower than the model raises no alarm', (stride) => {
    const values = [5, 6].map((seed) => healthy(200 * stride, seed).filter((_, row) => row % stride === 0));
    expect(replay(model, values, { every: stride * EVERY }).alarms).not.toContain(true);
  });

  test('a constant channel is healthy, and hides no fault in another', () => {
    const flat = (rows) => new Float64Array(rows);
    const { alarms } = replay(fit([flat(960), history[1]]), [flat(600), faulty()[1]]);
    expect(alarms.indexOf(true)).toBe(300);
    expect(alarms.at(-1)).toBe(false);
  });

  test('the largest numbers do no lasting harm', () => {
    const values = well();
    values[0].set([Number.MAX_VALUE, -Number.MAX_VALUE, Infinity, 3e38], 100);
    const { alarms, scores } = replay(model, values);
    expect(alarms.slice(200)).not.toContain(true);
    expect(scores.slice(200).every(Number.isFinite)).toBe(true);
  });

  test.each([0, 150, 310, 345])('saved at row %i, it carries on with the same scores', (row) => {
    const first = createPipeline(model);
    replay(model, faulty(), { pipeline: first, to: row });
    const pipeline = createPipeline(model, { saved: deserialize(serialize(first.save())) });
    const rest = replay(model, faulty(), { pipeline, from: row });
    expect(rest.scores).toEqual(whole.scores.slice(row));
    expect(rest.alarms).toEqual(whole.alarms.slice(row));
  });

  test('an alarm from before a restart stands while the fault does, then clears', () => {
    const { alarms } = replay(model, faulty(), { pipeline: createPipeline(model, { inAlarm: true }), from: 310 });
    expect(alarms.slice(0, 30)).not.toContain(false);
    expect(alarms.at(-1)).toBe(false);
  });

  test.each([-1e12, 1e12])('a clock that jumps by %d ms raises no alarm, and scoring goes on', (jump) => {
    const pipeline = createPipeline(model);
    const [a, b] = well();
    for (let row = 0; row < 300; row++) {
      pipeline.push(row * EVERY + (row >= 150 ? jump : 0), [a[row], b[row]], NaN);
      expect(pipeline.inAlarm).toBe(false);
    }
    expect(pipeline.score).not.toBeNaN();
  });

  test('the same series at 50 ms alarms on the same rows', () => {
    expect(replay(fit(history, 50), faulty()).alarms).toEqual(whole.alarms);
  });

  test('pushes that hold nothing change nothing', () => {
    const reading = fc.constantFrom(NaN, 2, 2.01, 2.03, 50);
    const step = fc.record({
      pause: fc.constantFrom(-5, 0.01, 0.3, 1, 1, 1, 1, 3, 40),
      values: fc.tuple(reading, reading),
      running: fc.constantFrom(NaN, NaN, NaN, 1, 1, 1, 1, 1, 1, 0),
      emptyAt: fc.array(fc.double({ min: 0, max: 1, noNaN: true }), { maxLength: 2 }),
    });
    const property = fc.property(fc.array(step, { minLength: 60, maxLength: 100 }), fc.boolean(), (steps, isGated) => {
      const chosen = isGated ? { ...model, gate: { column: 'on', blank: EVERY } } : model;
      const [live, replayed] = [createPipeline(chosen), createPipeline(chosen)];
      let time = 0;
      for (const { pause, values, running, emptyAt } of steps) {
        for (const share of emptyAt) replayed.push(time + share * pause * EVERY, [NaN, NaN], NaN);
        expect(replayed.inAlarm).toBe(live.inAlarm);
        time += pause * EVERY;
        live.push(time, values, running);
        replayed.push(time, values, running);
        expect([replayed.inAlarm, replayed.score]).toEqual([live.inAlarm, live.score]);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 25 });
  });
});
