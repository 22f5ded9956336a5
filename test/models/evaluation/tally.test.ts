import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAY } from '../../../foundation/duration.ts';
import { measuresOf } from '../../../models/evaluation/measures.ts';
import { pool, tally } from '../../../models/evaluation/tally.ts';

/** A row a day; `#` marks a row. */
function tallyOf(faults: string, alarms: string, grace = 0) {
  const [abnormal, inAlarm] = [faults, alarms].map((text) => Uint8Array.from(text, (mark) => Number(mark === '#')));
  const times = Float64Array.from(faults, (_, row) => row * DAY);
  return tally({ times, abnormal, inAlarm }, { grace: grace * DAY, interval: DAY });
}

const marks = fc.stringMatching(/^[.#]{40}$/);
const stretches = (text: string) => [...text.matchAll(/#+/g)].map((run) => [run.index, run.index + run[0].length - 1]);

test('one row of alarm catches a fault, but earns only that row', () => {
  expect(measuresOf(tallyOf('..#####...', '....#....#'))).toMatchObject({
    caught: 1,
    medianDelayMs: 2 * DAY,
    falseAlarmsPerMonth: 6,
    precision: 1 / 2,
    recall: 1 / 5,
    f1: 2 / 7,
    falseAlarmRate: 1 / 5,
  });
});

test('an alarm that always stands is a false one', () => {
  expect(measuresOf(tallyOf('.....##.', '########', 1))).toMatchObject({ falseAlarms: 1, falseAlarmRate: 1 });
});

test('what the data cannot measure is null', () => {
  expect(measuresOf(tallyOf('...', '...'))).toMatchObject({ f1: null, recall: null, medianDelayMs: null });
});

test('a gap in the record does not dilute false alarms', () => {
  const run = { times: Float64Array.of(0, 1, 1e9), abnormal: new Uint8Array(3), inAlarm: new Uint8Array(3) };
  expect(tally(run, { grace: 0, interval: 1 }).healthyTime).toBeLessThan(10);
});

test('faults and alarms are matched as a search of every pair would match them', () => {
  const agrees = fc.property(marks, marks, fc.nat(3), (faultMarks, alarmMarks, grace) => {
    const [faults, alarms] = [faultMarks, alarmMarks].map(stretches);
    const delays = faults.flatMap(([from, to]) => {
      const row = alarmMarks.slice(from, to + grace + 1).indexOf('#');
      return row < 0 ? [] : row * DAY;
    });
    const stray = alarms.filter(([at]) => !faults.some(([from, to]) => at >= from - grace && at <= to + grace));
    const truePositives = [...faultMarks].filter((mark, row) => mark + alarmMarks[row] === '##').length;
    expect(tallyOf(faultMarks, alarmMarks, grace)).toMatchObject({ delays, falseAlarms: stray.length, truePositives });
  });
  fc.assert(agrees, { seed: 1 });
});

test('pooling two runs equals scoring them end to end', () => {
  const adds = fc.property(marks, marks, marks, marks, (a, b, c, d) => {
    expect(pool([tallyOf(`${a}.`, `${b}.`), tallyOf(c, d)])).toEqual(tallyOf(`${a}.${c}`, `${b}.${d}`));
  });
  fc.assert(adds, { seed: 1 });
});
