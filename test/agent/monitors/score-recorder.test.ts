import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { ScoreRecorder, savedScores } from '../../../agent/monitors/score-recorder.ts';
import { MOST_TRACES, SavedStates } from '../../../agent/store/saved-states.ts';
import { migrate } from '../../../agent/store/schema.ts';
import { scoreTrace } from '../../../agent/web/history/alarm-detail.ts';
import { pairsOf, T } from '../web/history/site.ts';

const MODEL = { interval: 1000, threshold: 5 };
const scoreAt = (second) =>
  second === 4500 ? 4.5 : second >= 5000 && second < 9000 ? 6 + (second % 3) : (second % 10) / 10;

function open(database = new Sqlite(':memory:'), isInAlarm = false) {
  migrate(database, () => {});
  const states = new SavedStates(() => {});
  states.use(database);
  const recorder = new ScoreRecorder('wear', states, isInAlarm);
  recorder.use(MODEL);
  const run = (from, to, steadyShift = 0) => {
    for (let second = from; second < to; second++)
      recorder.add(second * 1000 + steadyShift, T + second * 1000, scoreAt(second));
  };
  const commit = () => {
    states.write();
    states.committed();
  };
  return { database, states, recorder, run, commit };
}

test("an alarm's trace holds real scores from before it to after it, through a restart", () => {
  const first = open();
  first.run(0, 5001);
  first.recorder.raise(5000_000, T + 5000_000, 5);
  first.run(5001, 6000);
  first.recorder.save();
  first.commit();
  const second = open(first.database, true);
  second.run(7000, 9001, -6e6);
  second.recorder.clear();
  second.run(9001, 12_000, -6e6);
  second.commit();

  const line = pairsOf(scoreTrace(savedScores(open(first.database).states, 'wear', T + 5000_000), 0));
  const scores = line.filter(([, score]) => score !== null);
  expect(scores).toEqual(scores.map(([time]) => [time, scoreAt(time / 1000)]));
  expect(scores).toContainEqual([4500_000, 4.5]);
  expect(line.filter(([, score]) => score === null).map(([time]) => Math.round(time / 1e5))).toEqual([65]);
  expect(line.length).toBeLessThanOrEqual(401);
  expect(line[0][0]).toBeLessThan(4100_000);
  expect(line.at(-1)[0] / 1000).toSatisfy((end) => end > 9050 && end <= 9100);
});

test('only the newest traces are kept', () => {
  const { database, states, recorder, commit } = open();
  for (let alarm = 0; alarm < 2 * MOST_TRACES; alarm++) {
    recorder.raise(alarm, alarm, 5);
    if (alarm < 100) commit();
  }
  commit();
  expect(database.prepare('SELECT count(*) FROM states').pluck().get()).toBe(MOST_TRACES + 1);
  expect([MOST_TRACES - 1, MOST_TRACES].map((raised) => savedScores(states, 'wear', raised)?.raised)).toEqual([
    undefined,
    MOST_TRACES,
  ]);
});
