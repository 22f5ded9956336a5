import { deserialize, serialize } from 'node:v8';
import { expect, test } from 'vitest';
import { seededRandom } from '../../../foundation/random.ts';
import { nextCut } from '../../../models/detectors/precritical-cuts/cut.ts';
import { precriticalCuts } from '../../../models/detectors/precritical-cuts/index.ts';
import { beyondCut } from '../../../models/detectors/precritical-cuts/screen.ts';
import { decodeModel, encodeModel } from '../../../models/model-file.ts';
import { createPipeline } from '../../../models/pipeline/pipeline.ts';
import { EVERY, replay } from '../signals.ts';
import { labelledRuns, trainCuts, wearing } from './worn-runs.ts';

const { model, notes } = trainCuts(labelledRuns(15));
const failing = () => wearing(250, 101);
const whole = replay(model, failing());

test('an unseen run-up is one alarm, which covers the last stretch and blames the worn input', () => {
  expect(whole.alarms.slice(0, 200)).not.toContain(true);
  expect(whole.alarms.slice(222)).not.toContain(false);
  expect(whole.messages).toEqual([expect.stringMatching(/^b averages 5\.\d+ m, up 0\.\d+ m from a healthy start/)]);
});

test('a long healthy run raises no alarm, with or without scattered holes', () => {
  const values = wearing(3000, 102, Infinity);
  expect(replay(model, values).alarms).not.toContain(true);
  const holed = values.map((column, input) => column.map((value, row) => (row % (7 + input) ? value : NaN)));
  expect(replay(model, holed).alarms).not.toContain(true);
});

test('training repeats exactly, and a model read from its file scores the same', () => {
  const bytes = encodeModel(trainCuts(labelledRuns(15)).model);
  expect(Buffer.compare(bytes, encodeModel(model))).toBe(0);
  expect(replay(decodeModel(bytes, 'a.model'), failing())).toEqual(whole);
});

test('the summary gives the cuts and the figures on unseen runs', () => {
  const summary = precriticalCuts.summary(model.parameters, model.inputs).join('\n');
  expect(summary).toMatch(/Cut 1 .* of b /);
  expect(summary).toMatch(/On 15 runs.*sensitivity (99|100).*specificity 9\d/);
  expect(summary).toMatch(/15 of 15 labelled stretches. The warning time was [78]/);
  expect(summary).toMatch(/Not used.*: c\./);
  expect(notes.join()).toMatch(/Only 15 runs/);
});

test('labels that the inputs do not show are refused or reported as poor', () => {
  const runs = labelledRuns(6, { directionOf: () => 0 });
  let told: string;
  try {
    told = trainCuts(runs).notes.join();
  } catch (error) {
    told = error.message;
  }
  expect(told).toMatch(/Many safe rows alarm|No cut tells/);
});

test('without labels, or with too few runs, it says what it needs', () => {
  expect(() => trainCuts(labelledRuns(5).map(({ table }) => ({ table })))).toThrow(/--label/);
  expect(() => trainCuts(labelledRuns(2))).toThrow(/at least 3 runs .* has 2/);
});

test('a machine that fails in either direction is warned of in both, and blamed rightly', () => {
  const both = trainCuts(labelledRuns(16, { directionOf: (run) => (run % 2 ? 1 : -1) })).model;
  for (const direction of [1, -1]) {
    const { alarms, messages } = replay(both, wearing(250, 103, 250, direction));
    expect(alarms.slice(0, 170)).not.toContain(true);
    expect(alarms.slice(222)).not.toContain(false);
    expect(messages[0]).toMatch(/^b /);
  }
});

test('cuts peel off safe points that surround the dangerous ones, and lose none of those', () => {
  const random = seededRandom(1);
  const around = (x, y) => Float64Array.of(x + 0.3 * random.normal(), y + 0.3 * random.normal());
  const dangerous = Array.from({ length: 200 }, () => around(0, 0));
  let safe = Array.from({ length: 800 }, (_, at) => around(4 * Math.cos(at), 4 * Math.sin(at)));
  for (let cuts = 0; cuts < 8 && safe.length > 0; cuts++) {
    const cut = nextCut(safe, dangerous, 1);
    expect(dangerous.every((point) => beyondCut(cut, point) >= 0)).toBe(true);
    safe = safe.filter((point) => beyondCut(cut, point) >= 0);
  }
  expect(safe).toHaveLength(0);
});

test.each([0, 10, 210, 235])('saved at row %i, it carries on with the same scores', (row) => {
  const first = createPipeline(model);
  replay(model, failing(), { pipeline: first, to: row });
  const pipeline = createPipeline(model, { saved: deserialize(serialize(first.save())) });
  expect(replay(model, failing(), { pipeline, from: row }).scores).toEqual(whole.scores.slice(row));
});

test('a long gap forgets no wear', () => {
  const pipeline = createPipeline(model);
  const values = failing();
  replay(model, values, { pipeline, to: 230 });
  for (let row = 230; row < 250; row++) {
    const readings = values.map((column) => column[row]);
    pipeline.push((row + 5000) * EVERY, readings, NaN);
    expect(pipeline.inAlarm).toBe(true);
  }
  expect(pipeline.score).toBeCloseTo(whole.scores.at(-1));
});

test('a machine first seen when already worn alarms', () => {
  expect(replay(model, failing(), { from: 230 }).alarms.slice(10)).not.toContain(false);
});

test.each([0, 1])('an alarm stands while input %i is missing, and clears on a repair once it is back', (input) => {
  const repaired = wearing(300, 104, Infinity);
  const values = failing().map((column, at) => Float64Array.of(...column, ...repaired[at]));
  values[input].fill(NaN, 245, 400);
  const { alarms } = replay(model, values);
  expect(alarms.slice(230, 400)).not.toContain(false);
  expect(alarms.at(-1)).toBe(false);
});

test('a dead input hides no wear that another shows', () => {
  const twinned = (values) => [values[1].map((value, row) => value + 0.4 * values[0][row]), values[1], values[2]];
  const runs = labelledRuns(10).map((run) => ({ ...run, table: { ...run.table, values: twinned(run.table.values) } }));
  const values = twinned(failing());
  values[1].fill(NaN, 50);
  expect(replay(trainCuts(runs).model, values).alarms.slice(225)).not.toContain(false);
});

test('an alarm whose history was lost stands on a worn machine, and clears on a healthy one', () => {
  const after = (values, from) => replay(model, values, { pipeline: createPipeline(model, { inAlarm: true }), from });
  expect(after(failing(), 222).alarms).not.toContain(false);
  expect(after(wearing(200, 105, Infinity), 0).alarms.at(-1)).toBe(false);
});

test('wear that stops growing stays in alarm', () => {
  const values = failing().map((column) => Float64Array.of(...column, ...new Array(300).fill(column.at(-1))));
  expect(replay(model, values).alarms.slice(222)).not.toContain(false);
});

test('one wild reading raises no alarm', () => {
  const values = wearing(300, 106, Infinity);
  values[1][100] = Number.MAX_VALUE;
  values[0][150] = -Number.MAX_VALUE;
  const { alarms, scores } = replay(model, values);
  expect(alarms).not.toContain(true);
  expect(scores.slice(10).every(Number.isFinite)).toBe(true);
});
