import { expect, onTestFinished, test } from 'vitest';
import { pastEvents } from '../../../agent/fleet/events/history.ts';
import { Refusal } from '../../../agent/fleet/office/ask.ts';
import { resend } from '../../../agent/remote/resend.ts';
import { openForWriting } from '../../../agent/store/database.ts';
import { Journal } from '../../../agent/store/journal.ts';
import { renewJournal } from '../../../agent/store/journal-reader.ts';
import { scratchFolder } from '../../rigs/picket.ts';

function stored() {
  const database = openForWriting(scratchFolder());
  onTestFinished(() => void database.close());
  let minute = 0;
  const open = () => {
    const journal = new Journal({ gateway: 'a', onAppend() {}, onReadError() {}, onDropped() {} });
    journal.attach(database);
    return journal;
  };
  const add = (journal, count, fields = {}, sync = true) => {
    for (let index = 0; index < count; index++) {
      journal.append({ time: new Date(++minute * 60_000).toISOString(), type: 'note', message: 'x', ...fields });
    }
    database.transaction(() => journal.write())();
    journal.committed();
    if (sync) journal.synced(journal.mark());
  };
  return { database, open, add, journal: open() };
}
const numbers = ({ events }) => events.map(({ seq }) => seq);

test('an event that is written but not synced is not resent', () => {
  const { journal, add } = stored();
  add(journal, 3);
  add(journal, 2, {}, false);
  const page = resend(journal, { journal: journal.id, from: 2, to: 99 });
  expect([numbers(page), page.through, page.last]).toEqual([[2, 3], 3, 3]);
});

test('pages are bounded, and together give every event once', () => {
  const { journal, add } = stored();
  add(journal, 500);
  add(journal, 1, { message: 'é'.repeat(300_000) });
  add(journal, 40, { message: 'y'.repeat(5000) });
  const all = [];
  for (let from = 1; from <= 541; ) {
    const page = resend(journal, { journal: journal.id, from, to: 1e9 });
    expect(Buffer.byteLength(JSON.stringify(page))).toBeLessThan(33_000);
    all.push(...numbers(page));
    from = page.through + 1;
  }
  expect(all).toEqual(Array.from({ length: 541 }, (_, index) => index + 1));
});

test('trimmed events are accounted for, and an unknown journal has no end', () => {
  const { journal, add } = stored();
  add(journal, 150);
  expect(journal.trim()).toBe(50);
  expect(resend(journal, { journal: journal.id, from: 1, to: 10 })).toMatchObject({ events: [], through: 10 });
  expect(numbers(resend(journal, { journal: journal.id, from: 49, to: 52 }))).toEqual([51, 52]);
  expect(resend(journal, { journal: 'other', from: 1, to: 10 })).toEqual({ events: [], through: 0 });
  expect(() => resend(journal, { journal: journal.id, from: -1, to: '2' })).toThrow('whole numbers');
});

test('an earlier journal is still resent, and a list of past events crosses into it', async () => {
  const { database, journal: old, open, add } = stored();
  add(old, 300);
  renewJournal(database);
  const journal = open();
  add(journal, 5);
  expect(numbers(resend(journal, { journal: old.id, from: 299, to: 999 }))).toEqual([299, 300]);

  const office = { ask: async (_gateway, _request, fields) => resend(journal, fields) };
  const site = { gateway: 'a', online: true, heartbeat: 1, journal: journal.id };
  const list = async (since, last) => numbers({ events: await pastEvents(office, site, { since, last }) });
  expect(await list(-Infinity, 7)).toEqual([299, 300, 1, 2, 3, 4, 5]);
  expect(await list(300 * 60_000, 1000)).toEqual([300, 1, 2, 3, 4, 5]);
  expect(await list(-Infinity, 1000)).toHaveLength(305);
  expect(await list(Date.now(), 1000)).toEqual([]);
});

test('a limit on the size of replies costs an alarm its evidence, and loses no event', async () => {
  const { journal, add } = stored();
  add(journal, 60);
  add(journal, 1, { evidence: { blame: ['x'.repeat(5000)] } });
  add(journal, 60);
  const ask = async (_gateway, _request, fields) => {
    const page = resend(journal, fields);
    if (JSON.stringify(page).length > 2000) throw new Refusal('The reply is too large to send.', 'too-large');
    return page;
  };
  const site = { gateway: 'a', online: true, heartbeat: 1, journal: journal.id };
  const events = await pastEvents({ ask }, site, { since: 0, last: 1000 });
  expect(events).toHaveLength(121);
  expect(events.filter(({ shortened }) => shortened).map(({ seq }) => seq)).toEqual([61]);
});
