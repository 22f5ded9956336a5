import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeModel, encodeModel } from '../../../models/model-file.ts';
import { createPipeline } from '../../../models/pipeline/pipeline.ts';
import { Vote } from '../../../models/pipeline/vote.ts';
import { healthy, replay, trained } from '../signals.ts';

test('the vote passes the threshold exactly while an open block is certain to be abnormal', () => {
  const shape = fc.record({
    verdicts: fc.integer({ min: 1, max: 25 }),
    step: fc.integer({ min: 1, max: 4 }),
    percent: fc.integer({ min: 1, max: 100 }),
  });
  const scores = fc.array(fc.integer({ min: 0, max: 9 }), { minLength: 40, maxLength: 200 });
  const property = fc.property(
    shape,
    scores,
    fc.integer({ min: 0, max: 8 }),
    ({ verdicts, step, percent }, rows, threshold) => {
      const vote = new Vote({ window: verdicts * step, step, tau: percent / 100 }, 1);
      // Block b is covered by the windows that end with blocks b to b + verdicts - 1. Those still to come count as normal.
      const isCertain = (block, now) => {
        const ends = Array.from({ length: verdicts }, (_, later) => (block + later + 1) * step - 1);
        return 100 * ends.filter((end) => end <= now && rows[end] > threshold).length >= percent * verdicts;
      };
      rows.forEach((score, now) => {
        const newest = Math.floor((now + 1) / step) - 1;
        const open = Array.from({ length: verdicts }, (_, age) => newest - age).filter((block) => block >= 0);
        expect(vote.take(score) > threshold).toBe(open.some((block) => isCertain(block, now)));
      });
    },
  );
  fc.assert(property, { seed: 1, numRuns: 100 });
});

const history = [healthy(960, 1), healthy(960, 2)];
const model = decodeModel(encodeModel(trained('one-class-svm', history, { vote: '3h', tau: 0.75 })), 'a.model');
const faultOf = (rows) => [healthy(600, 3), healthy(600, 4).fill(50, 300, 300 + rows)];

test('a spike is outvoted', () => {
  expect(replay({ ...model, vote: undefined }, faultOf(1)).alarms).toContain(true);
  expect(replay(model, faultOf(1)).alarms).not.toContain(true);
});

test('a lasting fault is raised by the deciding verdict, and dated from the first', () => {
  const pipeline = createPipeline(model);
  const { alarms, messages } = replay(model, faultOf(40), { pipeline });
  expect(alarms.indexOf(true)).toBe(308);
  expect(pipeline.faultyRows).toBe(8);
  expect(messages).toEqual([expect.stringMatching(/^b .*9 of the last 12 verdicts are abnormal$/)]);
  expect(alarms.at(-1)).toBe(false);
});

test('a restart in the middle of a vote loses no verdict', () => {
  const first = createPipeline(model);
  replay(model, faultOf(40), { pipeline: first, to: 305 });
  const pipeline = createPipeline(model, { saved: first.save() });
  expect(replay(model, faultOf(40), { pipeline, from: 305 }).alarms.indexOf(true)).toBe(3);
});

test('an alarm whose verdicts are lost stands while the vote fills again', () => {
  const pipeline = createPipeline(model, { inAlarm: true });
  expect(replay(model, faultOf(40), { pipeline, from: 310, to: 340 }).alarms).not.toContain(false);
});

test('rows that lack the blamed input do not vote its alarm away', () => {
  const values = faultOf(100);
  values[1].fill(NaN, 320, 360);
  const voting = trained('auto', history, { vote: '3h', tau: 0.75 });
  expect(replay(voting, values).alarms.slice(312, 400)).not.toContain(false);
});

test.each([
  ['auto', { tau: 0.5 }, /belong to voting/],
  ['auto', { vote: '1h', step: '2h' }, /longer than "vote"/],
  ['auto', { vote: '1h', tau: 2 }, /"tau"/],
  ['limit', { above: 1, vote: '1h' }, /does not vote/],
])('%s refuses %j', (kind, settings, message) => {
  expect(() => trained(kind, history, settings)).toThrow(message);
});
