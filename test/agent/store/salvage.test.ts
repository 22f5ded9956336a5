import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { gatewaySchema } from '../../../agent/config/gateway.ts';
import { databasePath, openForReading } from '../../../agent/store/database.ts';
import { openStore } from '../../../agent/store/store.ts';
import { startTimekeeper } from '../../../agent/timekeeping/timekeeper.ts';
import { DAY } from '../../../foundation/duration.ts';
import { frameOf, manualClock, quietLog } from '../../rigs/agent-parts.ts';
import { exportedLines } from '../../rigs/exported-lines.ts';
import { scratchFolder, until } from '../../rigs/picket.ts';

const open = (dataDir) => openStore(gatewaySchema.parse({ id: 'g', dataDir }), quietLog);
const note = { time: '2027-01-02T09:00:00.000Z', type: 'note', message: 'm' };
const eventsOf = (queue) => queue.after(queue.delivered(), 10_000).map(({ body }) => JSON.parse(body));
const notesOf = (queue) => eventsOf(queue).filter(({ type }) => type === 'note');
const salvaged = (queue) => until(() => eventsOf(queue).at(-1)?.type === 'store.salvaged');

function ask(folder, sql) {
  const database = openForReading(folder);
  const value = database.prepare(sql).pluck().get();
  database.close();
  return value;
}

function garble(path, start, length) {
  writeFileSync(path, readFileSync(path).fill(0xa5, start, start + length));
}

/** One delivered alarm that stands, 300 undelivered events and 50 frames. */
async function filledFolder() {
  const folder = scratchFolder();
  const store = await open(folder);
  store.journal.append({ ...note, type: 'alarm.raised', alarm: 'a', monitor: 'high', priority: 'high' });
  store.journal.queue('office').acknowledge(1);
  for (let count = 0; count < 300; count++) store.journal.append(note);
  const points = [{ name: 'level' }];
  for (let time = 0; time < 50; time++) store.add(frameOf('radar', points, time * 1000, [time]));
  await store.close();
  return { folder, id: store.journal.id };
}

const pageOf = (folder, where) => 512 * (ask(folder, `SELECT pageno FROM dbstat WHERE ${where}`) - 1);

test.each([
  ['header', () => [0, 100], 300],
  ['first page', () => [0, 512], 300],
  ['list of tables', (folder) => [pageOf(folder, "name = 'sqlite_schema' AND pagetype = 'leaf'"), 512], 300],
  ['page of events', (folder) => [pageOf(folder, "name = 'events' AND pagetype = 'leaf' LIMIT 1 OFFSET 40"), 512], 297],
])('a database with a garbled %s is salvaged, reported and given a new journal id', async (_, place, leastKept) => {
  const { folder, id } = await filledFolder();
  garble(databasePath(folder), ...place(folder));
  const store = await open(folder);
  const queue = store.journal.queue('office');
  await salvaged(queue);
  expect(notesOf(queue).length).toBeGreaterThanOrEqual(leastKept);
  expect(eventsOf(queue)[0]).toMatchObject({ journal: id, seq: 2 });
  expect(eventsOf(queue).at(-2)).toMatchObject({ type: 'store.damaged', journal: store.journal.id, seq: 1 });
  expect(store.journal.id).not.toBe(id);
  expect(store.journal.announced).toMatchObject([{ alarm: 'a' }]);
  await store.close();
  expect(ask(folder, 'PRAGMA integrity_check')).toBe('ok');
  expect(ask(folder, 'SELECT sum(readings) FROM segments')).toBe(50);
});

test('a database of pure noise does not stop the start, and only the latest is kept', async () => {
  const { folder } = await filledFolder();
  for (let round = 0; round < 3; round++) {
    writeFileSync(databasePath(folder), Buffer.alloc(100_000, 0x5a));
    const store = await open(folder);
    await salvaged(store.journal.queue('office'));
    await store.close();
  }
  expect(readdirSync(folder).filter((name) => name.endsWith('.db'))).toEqual(['damaged.db', 'picket.db']);
});

test('a damaged log is noticed, although SQLite would drop its commits silently', async () => {
  const { folder, id } = await filledFolder();
  const running = await open(folder);
  for (let count = 0; count < 20; count++) {
    const { seq } = running.journal.append(note);
    await until(() => running.journal.seq === seq);
  }
  const crashed = scratchFolder();
  cpSync(folder, crashed, { recursive: true });
  await running.close();
  garble(`${databasePath(crashed)}-wal`, 600, 50);
  const store = await open(crashed);
  const queue = store.journal.queue('office');
  await salvaged(queue);
  expect(notesOf(queue).length).toBeGreaterThanOrEqual(300);
  expect(store.journal.id).not.toBe(id);
  await store.close();
});

test('damage that is met while running is salvaged, and the uplink carries on in order', async () => {
  const { folder, id } = await filledFolder();
  garble(databasePath(folder), pageOf(folder, "name = 'events' AND pagetype = 'leaf' LIMIT 1 OFFSET 40"), 512);
  const store = await open(folder);
  const queue = store.journal.queue('office');
  expect(store.journal.id).toBe(id);
  store.add(frameOf('radar', [{ name: 'level' }], 60_000, [1]));
  queue.acknowledge(11);
  await salvaged(queue);
  const numbers = notesOf(queue).map(({ seq }) => seq);
  expect(numbers).toEqual(numbers.toSorted((a, b) => a - b));
  expect([numbers[0], numbers.at(-1)]).toEqual([12, 301]);
  await store.close();
  expect(ask(folder, 'SELECT sum(readings) FROM segments')).toBe(51);
});

test.each([
  ['after the salvage', false, false],
  ['during the salvage', true, false],
  ['during the salvage, before a restart', true, true],
])('setting the clock moves no salvaged reading when polls began %s', async (_, isEarly, restarts) => {
  const { folder } = await filledFolder();
  const history = exportedLines(folder);
  garble(databasePath(folder), 0, 100);
  const ticking = manualClock(1.8e12);
  let error = -DAY;
  const clock = { ...ticking, isSystem: true, wall: (steady) => steady + error, at: () => () => {} };
  const host = { bootId: 'b', uptime: () => 0, verdict: () => (error ? 'unsynchronised' : 'synchronised') };
  const keep = ({ states, readings }) => startTimekeeper({ clock, host, states, readings, log: quietLog, append() {} });
  let store = await open(folder);
  let keeper = keep(store);
  const poll = () => store.add(frameOf('radar', [{ name: 'level' }], clock.wall(clock.steady()), [7]));
  if (isEarly) poll();
  await salvaged(store.journal.queue('office'));
  if (!isEarly) poll();
  // A new baseline starts after this frame.
  expect(store.readings.lastSeq()).toBe(51);
  if (restarts) {
    keeper.stop();
    await store.close();
    store = await open(folder);
    keeper = keep(store);
  }
  error = 0;
  keeper.isSynchronised();
  keeper.stop();
  await store.close();
  const lines = exportedLines(folder);
  expect(lines.slice(0, -1)).toEqual(history);
  if (!restarts) expect(lines.at(-1)).toBe(`${new Date(1.8e12).toISOString()},7`);
});
