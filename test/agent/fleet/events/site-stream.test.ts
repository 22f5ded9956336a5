import { setImmediate as turn } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SiteStream } from '../../../../agent/fleet/events/site-stream.ts';

/** A gateway whose journals are lists, and an office in virtual time. */
function rig({ isNew = true, positions = [] } = {}) {
  const world = {
    now: 0,
    journals: [[]],
    /** Events up to this number are trimmed from every journal. */
    trimmed: 0,
    site: { online: true, heartbeat: 1000 },
    answers: true,
    mostEvents: Infinity,
    made: 0,
    /** What new events say of their clock. An unsynchronised one is far behind. */
    clock: undefined,
    branch: '',
    asks: 0,
    shown: [],
    notices: [],
    positions,
    stream: undefined,
    restart() {
      world.positions = JSON.parse(JSON.stringify(world.positions));
      world.stream = new SiteStream({
        positions: world.positions,
        isNew,
        now: () => world.now,
        onEvent: (event, late) => world.shown.push({ ...event, late }),
        onNotice: (message) => world.notices.push(message),
        ask: async (journal, [from, to]) => {
          world.asks++;
          if (!world.answers || to - from >= world.mostEvents) throw new Error('No answer.');
          const stored = world.journals[Number(journal)];
          const through = Math.min(to, stored.length, Math.max(from, world.trimmed) + 2);
          return { events: stored.slice(Math.max(from - 1, world.trimmed), through), through, last: stored.length };
        },
      });
    },
    append() {
      const journal = String(world.journals.length - 1);
      const seq = world.journals.at(-1).length + 1;
      const { clock, branch } = world;
      const time = new Date(++world.made + (clock ? 0 : 1e12)).toISOString();
      const event = { id: `${journal}-${seq}${branch}`, journal, seq, time, clock, type: 'alarm.raised' };
      world.journals.at(-1).push(event);
      return event;
    },
    /** The card is written with an image that was taken at event `seq`. */
    restore(seq) {
      world.journals.at(-1).length = seq;
      world.branch += "'";
    },
    send: (event = world.append()) => world.stream.accept(event),
    report(change = {}) {
      Object.assign(world.site, change);
      const journal = String(world.journals.length - 1);
      world.stream.hear({ gateway: 'a', ...world.site, journal, seq: world.journals.at(-1).length });
    },
    async pass(seconds) {
      for (let half = 0; half < 2 * seconds; half++) {
        world.now += 500;
        world.stream.tick(true);
        await turn();
      }
    },
    ids: () => world.shown.map(({ id }) => id),
  };
  world.restart();
  return world;
}

test('whatever is lost, repeated or restarted, each event is shown once, and in order unless marked late', async () => {
  const steps = ['send', 'lose', 'lose', 'repeat', 'report', 'wait', 'long', 'link', 'mute', 'renew', 'restart'];
  const script = fc.array(fc.tuple(fc.constantFrom(...steps), fc.nat()), { maxLength: 50, size: 'max' });
  const property = fc.asyncProperty(script, async (moves) => {
    const world = rig();
    world.report();
    for (const [step, pick] of moves) {
      const all = world.journals.flat();
      if (step === 'send') world.send();
      if (step === 'lose') world.append();
      if (step === 'repeat' && all.length > 0) world.send(all[pick % all.length]);
      if (step === 'wait' || step === 'long') await world.pass(step === 'wait' ? 0.5 : 6);
      if (step === 'mute') world.answers = !world.answers;
      if (step === 'renew' && world.journals.length < 6) world.journals.push([]);
      if (step === 'restart') world.restart();
      if (step === 'link') world.site.online = !world.site.online;
      if (['report', 'link', 'renew', 'restart'].includes(step)) world.report();
    }
    world.answers = true;
    world.stream.resume();
    world.report({ online: true });
    await world.pass(40);
    const everything = world.journals.flat().map(({ id }) => id);
    expect(world.ids().sort()).toEqual(everything.sort());
    const highest = {};
    for (const { journal, seq, late } of world.shown) {
      expect(late).toBe(seq < (highest[journal] ?? 0));
      highest[journal] = Math.max(seq, highest[journal] ?? 0);
    }
    const { asks } = world;
    await world.pass(5);
    expect(world.asks).toBe(asks);
  });
  await fc.assert(property, { seed: 9, numRuns: Number(process.env.RUNS ?? 300) });
});

test('a gateway that does not answer holds a fresh alarm back for seconds, and fills the gap later', async () => {
  const world = rig();
  world.report();
  world.answers = false;
  world.append();
  world.send();
  await world.pass(6);
  expect(world.ids()).toEqual(['0-2']);
  expect(world.notices[0]).toBe('event #1 did not arrive. No answer. It will be asked again.');
  await world.pass(600);
  expect(world.asks).toBeLessThan(12);
  expect(world.notices.length).toBeLessThan(4);
  world.answers = true;
  await world.pass(600);
  expect(world.shown.at(-1)).toMatchObject({ id: '0-1', late: true });
});

test.each([
  [{ online: false }, 'is offline'],
  [{ heartbeat: undefined }, 'too old'],
])('a gateway with %o is not asked, holds nothing back, and is explained once', async (state, words) => {
  const world = rig();
  world.report(state);
  world.append();
  world.send();
  await world.pass(0.5);
  expect(world.ids()).toEqual(['0-2']);
  await world.pass(60);
  expect(world.notices).toEqual([expect.stringContaining(words)]);
  expect(world.asks).toBe(0);
});

test('events that are no longer stored are named, and the rest follow in order', async () => {
  const world = rig();
  world.report();
  for (let count = 0; count < 5; count++) world.append();
  world.trimmed = 3;
  world.send();
  await world.pass(2);
  expect(world.ids()).toEqual(['0-4', '0-5', '0-6']);
  expect(world.notices).toEqual(['events #1 to #3 cannot be recovered: no longer stored.']);
});

test('a backlog that drains behind its status is shown whole, and nothing is asked for', async () => {
  const world = rig({ isNew: false });
  const events = Array.from({ length: 20 }, world.append);
  world.report();
  for (const event of events.slice(10)) {
    world.send(event);
    await world.pass(1);
  }
  expect(world.shown.map(({ seq }) => seq)).toEqual([11, 12, 13, 14, 15, 16, 17, 18, 19, 20]);
  expect(world.asks).toBe(0);
});

test('an event with an absurd number does not hide the real ones after it', async () => {
  const world = rig();
  world.report();
  world.send({ id: 'odd', journal: '0', seq: 1e15 });
  await world.pass(10);
  world.send();
  expect(world.ids()).toEqual(['odd', '0-1']);
});

test('an event that comes again under another journal id is a repeat', async () => {
  const world = rig();
  world.report();
  world.send();
  world.send({ id: '0-1', journal: '1', seq: 1 });
  expect(world.ids()).toEqual(['0-1']);
});

test('after the office was away, events that not even the status has mentioned are found', async () => {
  const world = rig();
  world.report();
  world.append();
  world.stream.resume();
  await world.pass(3);
  expect([world.ids(), world.notices]).toEqual([['0-1'], []]);
});

test('a broker that takes only small replies still brings every event', async () => {
  const world = rig();
  world.report();
  world.mostEvents = 2;
  for (let count = 0; count < 30; count++) world.append();
  world.report();
  await world.pass(120);
  expect(world.shown).toHaveLength(30);
});

test('the stale status of an old gateway is not taken for a gap', async () => {
  const world = rig({ isNew: false });
  world.report({ heartbeat: undefined });
  world.append();
  world.send();
  await world.pass(10);
  expect([world.ids(), world.notices]).toEqual([['0-2'], []]);
});

const CLOCKS = { right: [undefined, undefined], 'behind at first': [undefined, 'unsynchronised'] };
const NEVER_SET = ['unsynchronised', 'unsynchronised'];

/** The office has had 300 events, and has restarted since. The image holds the first 20. */
async function restored([before, after]) {
  const world = rig();
  world.report();
  world.clock = before;
  for (let count = 0; count < 300; count++) world.send();
  world.restart();
  world.report();
  await world.pass(3);
  world.shown.length = 0;
  world.restore(20);
  world.clock = after;
  return { world, fresh: () => world.journals[0].slice(20).map(({ id }) => id) };
}

test.each(
  Object.entries({ ...CLOCKS, 'never set': NEVER_SET }).flatMap(([name, clocks]) =>
    ['answers', 'is mute', 'is too old'].map((manner) => [name, manner, clocks]),
  ),
)('a restored gateway whose clock is %s and that %s has each new event shown once', async (_name, manner, clocks) => {
  const { world, fresh } = await restored(clocks);
  world.answers = manner === 'answers';
  world.report(manner === 'is too old' ? { heartbeat: undefined } : {});
  for (let count = 0; count < 3; count++) world.send();
  await world.pass(6);
  world.send();
  world.send(world.journals[0][21]);
  await world.pass(6);
  expect(world.ids()).toEqual(fresh());
  expect(world.notices).toEqual([expect.stringContaining('gone back to #20')]);
});

test.each(Object.entries(CLOCKS).flatMap(([name, clocks]) => [60, 279, 400].map((count) => [name, count, clocks])))(
  'a gateway with a clock that is %s, restored while the office was away, has its %i new events found',
  async (_name, count, clocks) => {
    const { world, fresh } = await restored(clocks);
    for (let made = 0; made < count; made++) {
      world.append();
      if (made === 4) world.clock = undefined;
    }
    world.restart();
    world.report();
    world.send();
    await world.pass(20);
    expect(world.ids()).toEqual(fresh());
  },
);

test('a repeat that no clock dates is checked with the gateway, and dropped', async () => {
  const world = rig();
  world.report();
  world.clock = 'unsynchronised';
  for (let count = 0; count < 5; count++) world.send();
  world.restart();
  world.report();
  for (const event of world.journals[0]) world.send(event);
  await world.pass(10);
  expect([world.shown.length, world.notices]).toEqual([5, []]);
});
