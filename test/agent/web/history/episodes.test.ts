import { expect, test } from 'vitest';
import { Episodes } from '../../../../agent/web/history/episodes.ts';
import { withTrainingNormals } from '../../../../agent/web/history/normal.ts';
import { QUERIES } from '../../../../agent/web/history/queries.ts';
import { DAY, HOUR, SECOND } from '../../../../foundation/duration.ts';
import { iso, storedSite, T } from './site.ts';

function episode(site, alarm, from, to, more = {}) {
  site.journal({ type: 'alarm.raised', alarm, time: from, evidence: { blame: ['pump.flow'] }, ...more });
  site.journal({ type: 'alarm.cleared', alarm, time: to, raised: iso(T + from), ...more });
}
const during = ({ reader }, from, to) =>
  new Episodes(reader.tables).during({ from: T + from, to: T + to }, 99).map(({ alarm }) => alarm);

test('an episode that was held, raised, acknowledged and cleared is listed once', () => {
  const site = storedSite();
  site.journal({ type: 'alarm.held', alarm: 'a', time: 0, held: 'shelved', evidence: { blame: ['pump.flow'] } });
  site.journal({ type: 'alarm.raised', alarm: 'a', time: 10, raised: iso(T) });
  site.journal({ type: 'alarm.acknowledged', alarm: 'a', time: 20, by: 'kim' });
  site.journal({ type: 'alarm.cleared', alarm: 'a', time: 30, raised: iso(T) });
  expect(QUERIES.alarms(site.reader, { limit: 9, before: 99 }).alarms).toMatchObject([
    { raised: iso(T), cleared: iso(T + 30), held: undefined, acknowledged: { by: 'kim' }, blame: ['pump.flow'] },
  ]);
});

test('alarms and events come in pages, and bands are those that touch the range', () => {
  const site = storedSite();
  for (const hour of [0, 1, 2, 3, 4]) episode(site, `a${hour}`, hour * HOUR, (hour + 0.5) * HOUR);
  const first = QUERIES.alarms(site.reader, { limit: 3, before: 99 });
  const second = QUERIES.alarms(site.reader, { limit: 3, before: first.next });
  expect([...first.alarms, ...second.alarms].map(({ alarm }) => alarm)).toEqual(['a4', 'a3', 'a2', 'a1', 'a0']);
  expect(second.next).toBeUndefined();
  expect(during(site, 1.4 * HOUR, 3 * HOUR)).toEqual(['a1', 'a2', 'a3']);
  expect(QUERIES.events(site.reader, { limit: 2 })).toMatchObject({ events: [{ seq: 9 }, { seq: 10 }], next: 10 });
  expect(QUERIES.events(site.reader, { limit: 1, after: 3 })).toMatchObject({ events: [{ seq: 4 }], next: 4 });
});

test('an episode dated by a wrong clock moves with its readings', () => {
  const site = storedSite();
  episode(site, 'a', -DAY, -DAY + HOUR, { clock: 'unsynchronised' });
  // The later correction replaces this one.
  site.journal({ type: 'clock.corrected', time: 2 * HOUR, offset: 5 * DAY, concerns: { firstSeq: 1, lastSeq: 2 } });
  site.journal({ type: 'clock.corrected', time: 2 * HOUR, offset: DAY, concerns: { firstSeq: 1, lastSeq: 2 } });
  expect([during(site, 0, HOUR), during(site, -DAY, -HOUR)]).toEqual([['a'], []]);
});

test('no query of episodes scans the journal', () => {
  const site = storedSite();
  episode(site, 'a', 0, HOUR);
  site.journal({ type: 'clock.corrected', time: 2 * HOUR, offset: 1, concerns: { firstSeq: 1, lastSeq: 2 } });
  const plans = new Set();
  const rows = (sql, ...values) => {
    plans.add(
      site.reader.tables
        .rows(`EXPLAIN QUERY PLAN ${sql}`, ...values)
        .map((step) => step[3])
        .join(),
    );
    return site.reader.tables.rows(sql, ...values);
  };
  const episodes = new Episodes({ rows });
  episodes.list(9, 99);
  episodes.during({ from: T, to: T + DAY }, 9);
  expect([...plans].filter((plan) => /SCAN events|TEMP B-TREE/.test(plan))).toEqual([]);
  expect([...plans].join()).toMatch(/event_roles.*event_alarms.*episode_ends/);
});

test('normal leaves out earlier alarms, the time at rest and the fault itself', () => {
  const site = storedSite();
  const valuesAt = (time) => {
    const hour = Math.floor(time / HOUR);
    return hour === 1 ? [0, 0] : [hour === 3 || hour === 5 ? 80 : 10 + ((time / SECOND) % 5), 1];
  };
  site.poll(0, 6 * HOUR, SECOND, valuesAt);
  episode(site, 'a', 3 * HOUR, 4 * HOUR);
  const normal = QUERIES.normal(site.reader, {
    monitor: 'wear',
    inputs: ['pump.flow', 'gone.x'],
    gate: 'pump.on',
    before: T + 5 * HOUR,
  });
  expect(normal).toEqual({
    'pump.flow': { low: 10, typical: 12, high: 14, from: iso(T), to: iso(T + 3 * HOUR - SECOND) },
  });
});

test('normal leaves out the onset of an earlier alarm, and the lull before its fault alarmed again', () => {
  const site = storedSite();
  site.poll(0, 6 * HOUR, 10 * SECOND, (time) => [time < 2 * HOUR ? 10 : 80, 1]);
  episode(site, 'a', 3 * HOUR, 4 * HOUR, { evidence: { blame: ['pump.flow'], began: iso(T + 2 * HOUR) } });
  const normal = QUERIES.normal(site.reader, { monitor: 'wear', inputs: ['pump.flow'], before: T + 5 * HOUR });
  expect(normal['pump.flow']).toMatchObject({ low: 10, high: 10 });
});

test("a model's own normals come first, unless they are of another site", () => {
  const stored = { a: { low: 1, high: 2.5 }, b: { low: 30, high: 40 } };
  const trained = { low: 1, median: 1.5, high: 2 };
  const model = { kind: 'auto', training: { firstTime: T, lastTime: T + DAY, normals: [trained, trained] } };
  expect(withTrainingNormals(stored, ['a', 'b'], model)).toMatchObject({ a: { high: 2, typical: 1.5 }, b: stored.b });
  expect(withTrainingNormals(stored, ['a', 'b'], { ...model, kind: 'any-level' })).toEqual(stored);
});
