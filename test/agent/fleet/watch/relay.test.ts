import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EVENT_PATIENCE, Relay } from '../../../../agent/fleet/watch/relay.ts';

function start() {
  const added = new Map();
  const state = { journal: 'own', seq: 0, standing: new Map() };
  const outbox = { has: (key) => added.has(key), add: (key, event) => added.set(key, event) };
  return { restart: () => new Relay(state, outbox), told: () => [...added.values()] };
}
const traits = { gateway: 'a', journal: 'j', monitor: 'level', priority: 'high', message: 'High', time: '1970' };
const eventAt = (seq) => {
  const type = seq % 2 ? 'alarm.raised' : 'alarm.cleared';
  return { ...traits, id: `e${seq}`, seq, type, alarm: `alarm${Math.ceil(seq / 2)}` };
};
const listingAt = (seq) => ({ online: true, journal: 'j', seq, alarms: seq % 2 ? [eventAt(seq)] : [] });

test('through losses, repeats and restarts, nothing is told twice or cleared early, and what stands is known', () => {
  const steps = fc.array(fc.constantFrom('change', 'lose', 'repeat', 'status', 'wait', 'restart'), { maxLength: 40 });
  fc.assert(
    fc.property(steps, (steps) => {
      const { restart, told } = start();
      let relay = restart();
      let seq = 0;
      for (const [index, step] of [...steps, 'status', 'wait', 'wait'].entries()) {
        if (step === 'change' || step === 'lose') seq++;
        if (step === 'change') relay.pass(eventAt(seq));
        if (step === 'repeat' && seq > 0) relay.pass(eventAt(1 + (index % seq)));
        if (step === 'status') relay.listed('a', listingAt(seq), false, index % 2 === 0);
        if (step === 'wait') relay.advance(EVENT_PATIENCE);
        if (step === 'restart') relay = restart();
        if (seq % 2)
          expect(told()).not.toContainEqual(
            expect.objectContaining({ type: 'alarm.cleared', alarm: eventAt(seq).alarm }),
          );
      }
      expect(new Set(told().map(({ type, alarm }) => type + alarm)).size).toBe(told().length);
      const alarmsOf = (type) => told().flatMap((event) => (event.type === type ? event.alarm : []));
      const open = alarmsOf('alarm.raised').filter((alarm) => !alarmsOf('alarm.cleared').includes(alarm));
      expect(open).toEqual(seq % 2 ? [eventAt(seq).alarm] : []);
    }),
    { seed: 9, numRuns: 300 },
  );
});

test('held alarms and other events stay back, and an id that no header can carry is replaced', () => {
  const { restart, told } = start();
  const relay = restart();
  relay.pass({ ...eventAt(1), type: 'alarm.held', held: 'shelved' });
  relay.pass({ ...eventAt(2), type: 'update.started' });
  relay.pass({ ...eventAt(3), id: 'two\nlines' });
  expect(told()).toMatchObject([{ seq: 3, id: expect.stringMatching(/^[\w-]+$/) }]);
});

test('an alarm that was closed with its site is raised again each time the site returns, and cleared at its end', () => {
  const { restart, told } = start();
  restart().pass(eventAt(1));
  restart().forget('a', 'Closed');
  restart().listed('a', listingAt(1), false);
  restart().pass(eventAt(1));
  restart().forget('a', 'Closed');
  restart().pass(eventAt(1));
  restart().listed('a', listingAt(1), false);
  restart().pass(eventAt(2));
  restart().listed('a', listingAt(1), true);
  expect(told().map(({ type }) => type)).toEqual(Array(3).fill(['alarm.raised', 'alarm.cleared']).flat());
  expect(new Set(told().map(({ id }) => id)).size).toBe(6);
  expect(told().at(-1).id).toBe('e2');
});

test('a restored card brings back the alarm that stood in its image, and ends the one that it never had', () => {
  const { restart, told } = start();
  const relay = restart();
  for (const seq of [1, 2, 3]) relay.pass(eventAt(seq));
  relay.listed('a', listingAt(1), false);
  relay.advance(EVENT_PATIENCE);
  expect(told()).toHaveLength(3);
  relay.listed('a', listingAt(1), false, true);
  relay.advance(EVENT_PATIENCE);
  relay.pass({ ...eventAt(2), id: 'anew' });
  expect(told().slice(3)).toMatchObject([
    { type: 'alarm.cleared', alarm: 'alarm2' },
    { type: 'alarm.raised', alarm: 'alarm1' },
    { type: 'alarm.cleared', alarm: 'alarm1', id: 'anew' },
  ]);
});

test('a rollback is told once, with where to look next', () => {
  const { restart, told } = start();
  const event = {
    gateway: 'a',
    id: 'r',
    type: 'update.rolled-back',
    message: 'Release 1.0.4 was rolled back: it hung',
  };
  restart().pass(event);
  restart().pass(event);
  expect(told()).toEqual([{ ...event, message: expect.stringMatching(/it hung\. "picket fleet status"/) }]);
});
