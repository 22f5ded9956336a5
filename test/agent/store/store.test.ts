import { copyFileSync, cpSync, rmSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { gatewaySchema } from '../../../agent/config/gateway.ts';
import { connect, databasePath, fileBytes, LOG_BYTES, openForWriting } from '../../../agent/store/database.ts';
import { leastReader, MIGRATIONS, migrate, readMeta } from '../../../agent/store/schema.ts';
import { openStore } from '../../../agent/store/store.ts';
import { frameOf, quietLog } from '../../rigs/agent-parts.ts';
import { scratchFolder, until } from '../../rigs/picket.ts';

const open = (dataDir) => openStore(gatewaySchema.parse({ id: 'g', dataDir }), quietLog);
const note = { time: '2027-01-02T09:00:00.000Z', type: 'note', message: 'm' };
const raising = { ...note, type: 'alarm.raised', alarm: 'a', monitor: 'high', priority: 'high' };
const eventsOf = (queue) => queue.after(queue.delivered(), 10_000).map(({ body }) => JSON.parse(body));

test('nobody hears of an event until it is synced, and numbering and cursors carry on after a restart', async () => {
  const folder = scratchFolder();
  const first = await open(folder);
  const queue = first.journal.queue('office');
  first.journal.append(note);
  first.journal.append(raising);
  expect([queue.after(0, 10), first.journal.seq, first.journal.announced]).toEqual([[], 0, []]);
  await until(() => queue.after(0, 10).length === 2);
  expect(first.journal.announced).toHaveLength(1);
  queue.acknowledge(1);
  await first.close();

  const second = await open(folder);
  expect(second.journal.append(note)).toMatchObject({ seq: 3, journal: first.journal.id });
  expect(second.journal.queue('office').delivered()).toBe(1);
  expect(second.journal.queue('other').delivered()).toBe(0);
  await second.close();
});

test('a second agent on one data folder is refused', async () => {
  const folder = scratchFolder();
  const store = await open(folder);
  await expect(open(folder)).rejects.toThrow(/Another agent/);
  await store.close();
});

test('a newer database opens if it only has additions, and is otherwise refused and left alone', async () => {
  const folder = scratchFolder();
  const upgrade = (...later) => {
    const database = openForWriting(folder);
    migrate(database, () => {}, [...MIGRATIONS, ...later]);
    expect(readMeta(database, 'version')).toBe(MIGRATIONS.length + later.length);
    database.close();
  };
  const addition = { sql: 'CREATE TABLE extra (a)', onlyAdds: true };
  upgrade(addition);
  await (await open(folder)).close();
  upgrade(addition, { sql: 'DROP TABLE events' });
  await expect(open(folder)).rejects.toThrow(/newer Picket/);
  expect(fileBytes(`${folder}/salvaging.db`)).toBe(0);
});

test('while the database refuses, events leave from bounded memory behind the stored ones, and then return', async () => {
  const folder = scratchFolder();
  const store = await open(folder);
  const queue = store.journal.queue('office');
  const stored = store.journal.append(note);
  await until(() => store.journal.seq === 1);
  const blocker = connect(folder, databasePath(folder), {}).exec('BEGIN IMMEDIATE');
  const alarm = store.journal.append(raising);
  await until(() => store.problem());
  const early = eventsOf(queue);
  expect(early).toMatchObject([stored, { id: alarm.id, seq: 1 }, { type: 'store.failed', seq: 2 }]);
  expect(early[1].journal).not.toBe(stored.journal);

  for (let count = 0; count < 6000; count++) store.journal.append(note);
  const held = eventsOf(queue);
  expect(held.length).toBeLessThan(5002);
  expect(held.find(({ type }) => type === 'store.dropped').message).toMatch(/1251 events were dropped/);
  blocker.close();
  await until(() => eventsOf(queue).at(-1).type === 'store.recovered');
  await store.close();

  const again = await open(folder);
  expect(eventsOf(again.journal.queue('office')).slice(0, -1)).toEqual(held);
  expect([again.journal.id, again.journal.announced.length]).toEqual([early[1].journal, 1]);
  await again.close();
});

test('a whole folder restored elsewhere keeps its undelivered events, and numbers new ones under a new id', async () => {
  const [folder, card] = [scratchFolder(), scratchFolder()];
  const original = await open(folder);
  original.journal.queue('office');
  const waiting = original.journal.append(raising);
  await original.close();
  cpSync(folder, card, { recursive: true });

  const restored = await open(card);
  const fresh = restored.journal.append(note);
  await restored.close();
  expect(fresh.journal).not.toBe(waiting.journal);
  const again = await open(card);
  expect(again.journal.id).toBe(fresh.journal);
  expect(eventsOf(again.journal.queue('office'))).toEqual([waiting, fresh]);
  expect([...again.journal.standing.keys()]).toEqual(['high']);
  await again.close();
});

test('a restored copy does not give a used number to another event', async () => {
  const folder = scratchFolder();
  await (await open(folder)).close();
  copyFileSync(databasePath(folder), `${folder}/copy`);
  const store = await open(folder);
  const heard = store.journal.append(note);
  await store.close();
  copyFileSync(`${folder}/copy`, databasePath(folder));
  rmSync(`${databasePath(folder)}-shm`);
  const restored = await open(folder);
  expect(restored.journal.id).not.toBe(heard.journal);
  expect(eventsOf(restored.journal.queue('office'))).toMatchObject([{ type: 'store.damaged' }]);
  await restored.close();
});

test('the log starts again once it is large', async () => {
  const folder = scratchFolder();
  const store = await open(folder);
  store.states.save('large', Buffer.alloc(2 * LOG_BYTES, 1));
  const logBytes = () => fileBytes(`${databasePath(folder)}-wal`);
  await until(() => fileBytes(databasePath(folder)) > 2 * LOG_BYTES);
  await until(() => logBytes() <= LOG_BYTES);
  expect(store.states.load('large').length).toBe(2 * LOG_BYTES);
  await store.close();
});

test('a removed uplink holds no events back, and a state that cannot be decoded is ignored', async () => {
  const folder = scratchFolder();
  const first = await open(folder);
  for (let count = 0; count < 400; count++) first.journal.append(note);
  first.journal.queue('removed').acknowledge(1);
  await first.close();
  openForWriting(folder).exec("INSERT INTO states VALUES ('broken', x'ff0f6f22')").close();
  const second = await open(folder);
  second.journal.queue('office').acknowledge(250);
  expect(second.journal.trim()).toBe(250);
  expect(second.states.load('broken')).toBeUndefined();
  await second.close();
});

test('a release on trial applies only the migrations that add, and the rest once it is confirmed', () => {
  const database = new Sqlite(':memory:');
  migrate(database, () => {});
  const later = [...MIGRATIONS, { sql: 'CREATE TABLE added (x)', onlyAdds: true }, { sql: 'DROP TABLE cursors' }];
  vi.stubEnv('PICKET_RELEASE', JSON.stringify({ trial: '1.0.0-ab' }));
  migrate(database, () => {}, later);
  vi.unstubAllEnvs();
  expect(readMeta(database, 'version')).toBe(MIGRATIONS.length + 1);
  expect(leastReader(database)).toBe(1);
  migrate(database, () => {}, later);
  expect(() => leastReader(database)).toThrow(/newer Picket/);
});

test("the store's own events are marked when the clock is in doubt", async () => {
  const store = await open(scratchFolder());
  store.dated = (draft) => ({ ...draft, clock: 'unsynchronised' });
  const queue = store.journal.queue('office');
  const frame = frameOf(
    'meter',
    Array.from({ length: 1000 }, (_, index) => ({ name: `p${index}` })),
    0,
    Array(1000).fill(1),
  );
  // More than may wait for one commit.
  for (let count = 0; count < 2000; count++) store.add(frame);
  await until(() => eventsOf(queue).length > 0);
  expect(eventsOf(queue)[0]).toMatchObject({ type: 'store.dropped', clock: 'unsynchronised' });
  await store.close();
});

test('a log that events fill between two ticks starts again each time, with no pause', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'performance'] });
  onTestFinished(() => vi.useRealTimers());
  const folder = scratchFolder();
  // The first start is busy with filling the reserve.
  await (await open(folder)).close();
  const store = await open(folder);
  const logBytes = () => fileBytes(`${databasePath(folder)}-wal`);
  for (const seq of [1, 2]) {
    store.states.save('large', Buffer.alloc(LOG_BYTES, seq));
    store.journal.append(note);
    await until(() => store.journal.seq === seq && logBytes() <= LOG_BYTES);
  }
  expect(store.states.load('large').at(-1)).toBe(2);
  await store.close();
});
