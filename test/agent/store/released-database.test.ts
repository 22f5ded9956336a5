import { createHash } from 'node:crypto';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { eventLines } from '../../../agent/export/events.ts';
import { databasePath } from '../../../agent/store/database.ts';
import { FrameReader } from '../../../agent/store/readings/frame-reader.ts';
import { leastReader, MIGRATIONS, migrate, readMeta } from '../../../agent/store/schema.ts';
import { openStore } from '../../../agent/store/store.ts';
import { QUERIES } from '../../../agent/web/history/queries.ts';
import { quietLog } from '../../rigs/agent-parts.ts';
import { exportedLines } from '../../rigs/exported-lines.ts';
import { scratchFolder } from '../../rigs/picket.ts';

// Picket 0.1.0 wrote the fixture from 650 polls of a simulated radar. These are hashes of what it printed from it.
const EXPORT = 'e06190cd90c9e04231123439a254efeaf9c3ac8028a0b28d29139c94e04d9fef';
const EVENTS = '4bb45411afe5d5c1e838a528d146b410a025098a913fa9a8fe2cc4f2a0d82937';
const hashOf = (lines) =>
  createHash('sha256')
    .update(`${[...lines].join('\n')}\n`)
    .digest('hex');

function releasedFolder() {
  const dataDir = scratchFolder();
  copyFileSync(join(import.meta.dirname, 'fixtures/picket-0.1.0.db'), databasePath(dataDir));
  return dataDir;
}

test('a database of 0.1.0 opens whole, and stays one that 0.1.0 may open', async () => {
  const dataDir = releasedFolder();
  const store = await openStore({ id: 'old', dataDir }, quietLog);
  expect([...store.journal.standing.keys()]).toEqual(['high']);
  await store.close();
  expect(hashOf(exportedLines(dataDir))).toBe(EXPORT);
  expect(hashOf(eventLines(dataDir, true))).toBe(EVENTS);

  const database = new Sqlite(databasePath(dataDir));
  expect(readMeta(database, 'version')).toBe(MIGRATIONS.length);
  expect(leastReader(database, MIGRATIONS.slice(0, 1))).toBe(1);
  const { alarms } = QUERIES.alarms(new FrameReader(database), { limit: 9, before: 99 });
  expect(alarms.map(({ cleared }) => cleared)).toEqual([undefined, '2027-01-02T13:22:33.842Z']);
  database.close();
});

test('indexes that do not fit on the disk wait, and alarms are found without them', () => {
  const database = new Sqlite(databasePath(releasedFolder()));
  database.exec('VACUUM; PRAGMA max_page_count = 1');
  migrate(database, () => {});
  expect(readMeta(database, 'version')).toBe(1);
  expect(QUERIES.alarms(new FrameReader(database), { limit: 9, before: 99 }).alarms).toHaveLength(2);
  database.close();
});
