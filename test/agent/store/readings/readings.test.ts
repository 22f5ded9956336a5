import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FrameReader } from '../../../../agent/store/readings/frame-reader.ts';
import { readHistory } from '../../../../agent/store/readings/history.ts';
import { Readings } from '../../../../agent/store/readings/readings.ts';
import { MIGRATIONS } from '../../../../agent/store/schema.ts';
import { seededRandom } from '../../../../foundation/random.ts';
import { frameOf, quietLog } from '../../../rigs/agent-parts.ts';
import { scratchFolder } from '../../../rigs/picket.ts';

const T = 1.8e12;
const pointsOf = (count) => Array.from({ length: count }, (_, index) => ({ name: `p${index}` }));
const DEVICES = { a: pointsOf(1), b: pointsOf(3), wide: pointsOf(100) };

function rig(limits = {}, path = ':memory:') {
  const database = new Sqlite(path);
  database.exec(
    `PRAGMA page_size = 512; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA synchronous = OFF; ${MIGRATIONS[0].sql}`,
  );
  const reports = [];
  const trimEvents = () =>
    database.prepare('DELETE FROM events WHERE seq = (SELECT min(seq) FROM events)').run().changes;
  const open = () =>
    new Readings(database, { limits, log: quietLog, report: (...event) => reports.push(event), trimEvents });
  const site = {
    database,
    reports,
    readings: open(),
    reader: new FrameReader(database),
    commit() {
      database.transaction(() => site.readings.write())();
      site.readings.committed();
    },
    settle() {
      site.commit();
      while (site.readings.tidy());
    },
    crash() {
      site.readings = open();
    },
  };
  return site;
}

test('frames read back in order through any mix of compaction, failed commits, crashes and clock steps', () => {
  const action = fc.oneof(
    fc.tuple(fc.constantFrom('a', 'b'), fc.integer({ min: 1, max: 700 })),
    fc.tuple(fc.constantFrom('tidy', 'crash', 'fail', 'step', 'close')),
  );
  fc.assert(
    fc.property(fc.array(action, { minLength: 8, maxLength: 20 }), (actions) => {
      const site = rig();
      const expected = [];
      let time = T;
      for (const [what, count = 0] of actions) {
        for (let index = 0; index < count; index++) {
          time += 1000;
          site.readings.add(
            frameOf(
              what,
              DEVICES[what],
              time,
              DEVICES[what].map(() => expected.length / 4),
            ),
          );
          expected.push(`${what} ${time} ${expected.length / 4}`);
        }
        if (what === 'fail') {
          site.readings.add(frameOf('wide', DEVICES.wide, time, Array(100).fill(7)));
          expected.push(`wide ${time} 7`);
          site.database.exec('BEGIN');
          site.readings.write();
          site.database.exec('ROLLBACK');
        }
        site.commit();
        if (what === 'step') time -= 1e9;
        if (what === 'tidy') site.readings.tidy();
        if (what === 'close') site.readings.close();
        if (what === 'crash' || what === 'close') site.crash();
      }
      const read = () =>
        [...site.reader.frames()].map(({ layout, time, values }) => `${layout.device} ${time} ${values[0]}`);
      expect(read()).toEqual(expected);
      site.settle();
      expect(read()).toEqual(expected);
      site.database.close();
    }),
    { seed: 8, numRuns: 40 },
  );
});

test("an uplink's queue starts at the present, and reads across compaction and a restart", () => {
  const site = rig();
  const add = (count) => {
    for (let at = 0; at < count; at++) site.readings.add(frameOf('a', DEVICES.a, T + site.readings.lastSeq(), [at]));
    site.settle();
  };
  add(5);
  site.readings.queue('office');
  add(1500);
  site.crash();
  const queue = site.readings.queue('office');
  const seqs = [];
  for (let frames = queue.after(queue.delivered(), 70); frames.length > 0; frames = queue.after(seqs.at(-1), 70)) {
    seqs.push(...frames.map(({ seq }) => seq));
  }
  expect(seqs).toEqual(Array.from({ length: 1500 }, (_, at) => at + 6));
});

test('an uplink gets the same frames from memory as the database holds, however far behind it is', () => {
  const site = rig();
  const queue = site.readings.queue('office');
  const random = seededRandom(3);
  const plain = ({ seq, time, unsynchronised, layout, values }) =>
    `${seq} ${time} ${unsynchronised} ${layout.id} ${values[0]}`;
  for (const count of [3, 40, 1500, 2, 700, 1]) {
    const before = site.readings.lastSeq();
    for (let at = 0; at < count; at++) {
      const frame = frameOf('wide', DEVICES.wide, T + 10 * site.readings.lastSeq(), Array(100).fill(random.below(999)));
      site.readings.add({ ...frame, unsynchronised: count === 40 });
    }
    site.settle();
    if (count === 40) site.readings.correct(before, before + count, 5);
    site.settle();
    const sent = [];
    while (queue.delivered() < queue.newest()) {
      const frames = queue.after(queue.delivered(), 256);
      sent.push(...frames.map(plain));
      queue.acknowledge(frames.at(-1).seq);
    }
    expect(sent).toEqual([...site.reader.frames({}, before)].map(plain));
  }
});

test('a correction moves compacted and recent frames alike, and no others', () => {
  const site = rig();
  site.readings.add(frameOf('a', DEVICES.a, 5, [0]));
  for (let at = 1; at <= 700; at++)
    site.readings.add({ ...frameOf('a', DEVICES.a, 10 * at, [at]), unsynchronised: true });
  site.settle();
  site.readings.correct(1, 701, T);
  site.settle();
  const frames = [...site.reader.frames()];
  expect(frames.map(({ time }) => time)).toEqual(frames.map((_, at) => (at === 0 ? 5 : T + 10 * at)));
  expect(frames.some(({ unsynchronised }) => unsynchronised)).toBe(false);
});

test('over the cap, old readings become summaries, those around an alarm stay, and the loss is counted', () => {
  const path = join(scratchFolder(), 'picket.db');
  const site = rig({ maxSize: 17e6 }, path);
  const random = seededRandom(1);
  site.readings.queue('office');
  const count = 18_000;
  for (let at = 0; at < count; at++) {
    site.readings.add(
      frameOf(
        'wide',
        DEVICES.wide,
        T + at * 5000,
        DEVICES.wide.map(() => Math.fround(random.normal())),
      ),
    );
    if (at === 900) site.readings.keep();
    if (at % 100 === 99) site.settle();
  }
  const times = new Set([...site.reader.frames()].map(({ time }) => (time - T) / 5000));
  expect([700, 900, 1100, 3000, count - 1].map((at) => times.has(at))).toEqual([true, true, true, false, true]);
  expect(statSync(path).size).toBeLessThan(4e6);

  const lost = 100 * (count - times.size);
  expect(site.readings.health().dropped).toMatchObject({ readings: lost, unsent: lost, summarised: 0 });
  expect(site.reports).toEqual([['store.dropped', expect.stringContaining('reduced to summaries')]]);
  const known = readHistory(site.reader, {}, 'readings').reduce((sum, item) => sum + (item.count?.[0] ?? 1), 0);
  expect(known).toBe(count);

  // A disk that something else has filled gets the spare pages, and does not cost the last days.
  while (site.readings.makeRoom());
  expect(site.database.pragma('freelist_count', { simple: true })).toBe(0);
  expect([...site.reader.frames()]).toHaveLength(times.size);
});

function fillFor(site, hours, alarmEveryHours, eachHour = () => {}) {
  const random = seededRandom(1);
  for (let hour = 0; hour < hours; hour++) {
    for (let poll = 0; poll < 600; poll++) {
      site.readings.add(frameOf('b', DEVICES.b, T + (hour * 600 + poll) * 6000, DEVICES.b.map(random.uniform)));
      if (poll === 300 && hour % alarmEveryHours === 1) site.readings.keep();
    }
    eachHour();
    site.settle();
  }
  const stored = new Set([...site.reader.frames()].map(({ time }) => Math.floor((time - T) / 3.6e6)));
  return { stored, lastHours: Array.from({ length: 8 }, (_, back) => stored.has(hours - 1 - back)) };
}

test('the readings around old alarms never crowd out the last hours, and their marks go with them', () => {
  const site = rig({ maxSize: 15.5e6 });
  const { stored, lastHours } = fillFor(site, 200, 4);
  expect(lastHours).not.toContain(false);
  expect([stored.has(173), stored.has(175)]).toEqual([true, false]);
  expect(site.database.prepare('SELECT count(*) FROM keeps').pluck().get()).toBeLessThan(20);
});

test('delivered events never crowd out the last hours', () => {
  const site = rig({ maxSize: 15.5e6 });
  const add = site.database.prepare('INSERT INTO events (body) VALUES (?)');
  expect(fillFor(site, 80, 1, () => add.run('x'.repeat(8000))).lastHours).not.toContain(false);
});

test('learnt models count towards the cap', () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'models'));
  writeFileSync(join(folder, 'models', 'health.model'), Buffer.alloc(200e3));
  const { database, ...site } = rig({ maxSize: 15.5e6 }, join(folder, 'picket.db'));
  fillFor(site, 50, 1);
  const pages = database.pragma('page_count', { simple: true }) - database.pragma('freelist_count', { simple: true });
  expect(512 * pages).toBeLessThanOrEqual(300e3);
});

test('compacting a backlog of many segments writes less to the log than storing its rows did', () => {
  const path = join(scratchFolder(), 'picket.db');
  const site = rig({}, path);
  site.database.exec('PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0');
  const logBytes = () => statSync(`${path}-wal`).size;
  for (let poll = 0; poll < 12_100; poll++) site.readings.add(frameOf('b', DEVICES.b, T + poll * 1000, [poll, 1, 2]));
  site.commit();
  const forRows = logBytes();
  site.settle();
  expect(logBytes() - forRows).toBeLessThan(forRows);
  expect(site.reader.compactedSeq()).toBe(12_000);
  expect(Array.from(site.reader.frames(), ({ values }) => values[0])).toEqual([...Array(12_100).keys()]);
});
