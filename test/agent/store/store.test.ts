import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openForWriting } from '../../../agent/store/database.ts';
import { decodeReading, encodeReading } from '../../../agent/store/frame-codec.ts';
import { openStore } from '../../../agent/store/store.ts';
import { frameOf, quietLog } from '../../rigs/agent-parts.ts';
import { scratchFolder, until } from '../../rigs/picket.ts';

const open = (dataDir) => openStore({ id: 'g', dataDir }, quietLog);
const note = { time: '2027-01-02T09:00:00.000Z', type: 'note', message: 'm' };

test('every value and quality comes back exactly', () => {
  const value = fc.oneof(
    fc.double({ noNaN: true }),
    fc.float({ noNaN: true }),
    fc.integer({ min: -40000, max: 70000 }),
    fc.constantFrom(-0, 'timeout', 'invalid'),
  );
  fc.assert(
    fc.property(fc.array(value, { minLength: 1, maxLength: 40 }), (typed) => {
      const { values, quality } = frameOf('d', [], 0, typed);
      expect(decodeReading(encodeReading({ values, quality }), typed.length)).toEqual({ values, quality });
    }),
    { seed: 3 },
  );
});

test('an uplink sees an event only once it is synced, and numbering and cursors carry on after a restart', async () => {
  const folder = scratchFolder();
  const first = await open(folder);
  const queue = first.journal.queue('office');
  first.journal.append(note);
  first.journal.append(note);
  expect(queue.after(0, 10)).toEqual([]);
  await until(() => queue.after(0, 10).length === 2);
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

test('a database of a newer version is refused', () => {
  const folder = scratchFolder();
  const database = openForWriting(folder);
  database.pragma('user_version = 999');
  database.close();
  expect(() => openForWriting(folder)).toThrow(/newer Picket/);
});
