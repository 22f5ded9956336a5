import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { retryDelay } from '../../../agent/uplinks/back-off.ts';
import { EventDelivery, WINDOW } from '../../../agent/uplinks/event-delivery.ts';
import { memoryJournal } from '../../rigs/memory-journal.ts';

afterEach(() => vi.useRealTimers());

const step = fc.constantFrom(
  'append',
  'burst',
  'accept',
  'accept',
  'accept',
  'overtake',
  'refuse',
  'reconnect',
  'wait',
);

test('whatever the far end does, the cursor passes only accepted events, and all get through in the end', async () => {
  vi.useFakeTimers();
  const property = fc.asyncProperty(fc.array(step, { maxLength: 80, size: 'max' }), async (steps) => {
    const journal = memoryJournal();
    const delivery = new EventDelivery(journal.parts.events, journal.parts.log);
    journal.parts.events.watch(() => delivery.wake());
    const accepted = new Set();
    const open = [];
    const connect = () =>
      delivery.use((payload) => new Promise((settle) => open.push({ seq: JSON.parse(payload).seq, settle })));
    const accept = (sent) => {
      if (sent) accepted.add(sent.seq);
      sent?.settle({ kind: 'acknowledged' });
    };
    connect();
    for (const action of steps) {
      if (action === 'append') journal.append();
      if (action === 'burst') journal.append(50);
      if (action === 'accept') accept(open.shift());
      if (action === 'overtake') accept(open.pop());
      if (action === 'refuse') open.shift()?.settle({ kind: 'refused', reason: 'no' });
      if (action === 'reconnect') {
        for (const sent of open.splice(0)) sent.settle({ kind: 'interrupted' });
        connect();
      }
      await vi.advanceTimersByTimeAsync(action === 'wait' ? 5000 : 0);
      expect(open.length).toBeLessThanOrEqual(WINDOW);
      expect([...accepted].filter((seq) => seq <= journal.cursor)).toHaveLength(journal.cursor);
    }
    do {
      open.splice(0).forEach(accept);
      await vi.advanceTimersByTimeAsync(200_000);
    } while (open.length > 0);
    expect(journal.cursor).toBe(journal.parts.presence().seq);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('events that arise together leave together on a proven channel, and a retry goes alone', async () => {
  vi.useFakeTimers();
  const journal = memoryJournal();
  const delivery = new EventDelivery(journal.parts.events, journal.parts.log);
  journal.parts.events.watch(() => delivery.wake());
  const open = [];
  const answer = async (outcome) => {
    for (const settle of open.splice(0)) settle(outcome);
    await vi.advanceTimersByTimeAsync(1000);
  };
  journal.append();
  delivery.use(() => new Promise((settle) => open.push(settle)));
  await answer({ kind: 'acknowledged' });
  journal.append(3);
  await vi.advanceTimersByTimeAsync(0);
  expect(open).toHaveLength(3);
  await answer({ kind: 'refused', reason: 'no' });
  expect(open).toHaveLength(1);
});

test('a refusal is logged once, however often it is retried', async () => {
  vi.useFakeTimers();
  const journal = memoryJournal();
  journal.append(40);
  const channel = vi.fn(async () => ({ kind: 'refused', reason: 'Not authorized' }));
  new EventDelivery(journal.parts.events, journal.parts.log).use(channel);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(channel.mock.calls.length).toBeGreaterThan(10);
  expect(journal.logged).toHaveLength(1);
});

test('the wait before a retry grows with the outage, up to two minutes, and is spread', () => {
  expect([0, 30_000, 86_400_000].map((outage) => [retryDelay(outage, 0), retryDelay(outage, 1)])).toEqual([
    [250, 500],
    [1500, 3000],
    [60_000, 120_000],
  ]);
});
