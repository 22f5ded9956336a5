import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { collectRows } from '../../../agent/learning/history-rows.ts';
import { databasePath } from '../../../agent/store/database.ts';
import { MINUTE } from '../../../foundation/duration.ts';
import { decodeModel } from '../../../models/model-file.ts';
import { until } from '../../rigs/picket.ts';
import { learningSite } from './site.ts';

test('a long history is thinned evenly, and keeps its newest rows and what was marked as normal', () => {
  const count = 500_000;
  function* samples() {
    for (let time = 0; time < count; time++) yield { time, values: Float64Array.of(time), gate: Number.NaN };
  }
  const job = { inputs: [{ name: 'a' }], excluded: [], normal: [{ from: 123_456, to: 123_460 }] };
  const rows = collectRows({ every: 1, span: 0, samples }, job, { interval: 1 }, () => {});
  expect(rows.length).toBeLessThanOrEqual(40_000);
  expect(rows.at(-1).time).toBe(count - 1);
  expect(rows.filter(({ isNormal }) => isNormal)).toHaveLength(5);
  const holes = rows.slice(1).map(({ time }, before) => time - rows[before].time);
  expect(Math.max(...holes)).toBeLessThan(count / 8);
  expect(rows.slice(1).map(({ startsRun }) => startsRun)).toEqual(holes.map((hole) => hole > 1));
});

test('a model learnt from summaries judges equally smooth means, and so stays quiet on noisy readings', async () => {
  const site = await learningSite('kind: auto, inputs: [pump.current, pump.temp], learn: 5d');
  const database = new Sqlite(databasePath(site.dataDir));
  const { train } = site;
  let model = null;
  site.train = async (job) => {
    await until(() => database.prepare('SELECT max(last_seq) FROM segments').pluck().get() >= 7200);
    database.exec('UPDATE segments SET is_raw = 0 WHERE last_seq <= 6000');
    const outcome = train(job);
    model = decodeModel(Buffer.from(outcome.model), 'model');
    return outcome;
  };
  await site.feed(7900);
  database.close();
  expect(model.interval).toBe(15 * MINUTE);
  await site.feed(3000);
  expect(site.events).toMatchObject([{ type: 'model.trained', message: expect.stringContaining('means of 15 min') }]);
  await site.feed(60, () => [30, 1]);
  expect(site.health().state).toBe('in alarm');
});
