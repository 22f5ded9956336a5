import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Vigil } from '../../../../agent/fleet/watch/vigil.ts';
import { HOUR, MINUTE, SECOND } from '../../../../foundation/duration.ts';

const GRACE = 15 * MINUTE;
const STEP = 10 * SECOND;

/** One site, a broker and a watcher, in virtual time. */
function world({ heartbeat = HOUR, denied = false } = {}) {
  let state = { sites: new Map(), outage: 0 };
  let pings = [];
  let vigil: Vigil;
  let retained = { online: true, time: '0', heartbeat };
  const it = { up: true, linked: true, sinceStatus: 0, silences: [], losses: [] };
  const publish = (status) => {
    retained = status;
    if (it.linked) vigil.sighted('a', status);
  };
  const report = () => {
    it.sinceStatus = 0;
    // A clock that runs backwards.
    publish({ online: true, time: `${-++reports}`, heartbeat });
  };
  let reports = 0;
  const link = (linked) => {
    it.linked = linked;
    if (!linked) return vigil.disconnected();
    vigil.sighted('a', retained);
    vigil.connected();
  };
  const restart = () => {
    state = structuredClone(state);
    pings = [];
    vigil = new Vigil(state, {
      grace: GRACE,
      ping: (_, done) => pings.push(done),
      onSilence: (_, silent) => it.silences.push(silent),
      onBroker: (lost) => it.losses.push(lost),
    });
    if (it.linked) link(true);
  };
  restart();
  return Object.assign(it, {
    link,
    restart,
    leave(withWill) {
      it.up = false;
      // The office completes a will from the last whole report, where the gateway can keep one.
      if (withWill) publish({ ...(heartbeat && !denied && retained), online: false });
    },
    back() {
      it.up = true;
      report();
    },
    pass(span) {
      for (let passed = 0; passed < span; passed += STEP) {
        for (const done of pings.splice(0)) done(it.up && it.linked && !denied ? 'answered' : 'unanswered');
        it.sinceStatus += STEP;
        if (it.up && heartbeat && it.sinceStatus >= heartbeat) report();
        vigil.advance(STEP);
      }
    },
  });
}

const alternates = (changes) => changes.every((stands, index) => stands === (index % 2 === 0));

test('whatever happens, only a long absence raises, a lasting one always does, and a return clears', () => {
  const action = fc.constantFrom('will', 'vanish', 'back', 'link', 'unlink', 'restart');
  const steps = fc.array(fc.tuple(action, fc.constantFrom(0, 1, 5, 14, 16, 80)), { maxLength: 25 });
  fc.assert(
    fc.property(steps, fc.boolean(), (steps, endsUp) => {
      const site = world();
      site.pass(MINUTE);
      let away = 0;
      for (const [action, minutes] of steps) {
        if (action === 'will' || action === 'vanish') site.leave(action === 'will');
        else if (action === 'back') site.back();
        else if (action === 'restart') site.restart();
        else if (site.linked !== (action === 'link')) site.link(action === 'link');
        if (site.up) away = 0;
        for (let minute = 0; minute < minutes; minute++) {
          const before = site.silences.length;
          site.pass(MINUTE);
          if (!site.up) away += MINUTE;
          if (site.silences.slice(before).includes(true)) expect([site.linked, away >= GRACE]).toEqual([true, true]);
        }
      }
      if (!site.linked) site.link(true);
      if (endsUp) site.back();
      else site.leave(false);
      site.pass(1.1 * HOUR + GRACE + 5 * MINUTE);
      expect(site.silences.at(-1) ?? false).toBe(!endsUp);
      expect(site.losses.at(-1) ?? false).toBe(false);
      expect(alternates(site.silences) && alternates(site.losses)).toBe(true);
    }),
    { seed: 9, numRuns: 1000 },
  );
});

test('a site that died while the broker was down is found by a ping, one grace period after it returns', () => {
  const site = world();
  site.pass(MINUTE);
  site.link(false);
  site.leave(false);
  site.pass(HOUR);
  expect([site.losses, site.silences]).toEqual([[true], []]);
  site.link(true);
  site.pass(GRACE);
  expect([site.losses, site.silences]).toEqual([[true, false], [true]]);
});

test('restarts of the watcher do not put an alarm off', () => {
  const site = world();
  site.leave(true);
  for (let restarts = 0; restarts < 4; restarts++) {
    site.pass(4 * MINUTE);
    site.restart();
  }
  expect(site.silences).toEqual([true]);
});

test.each([{ denied: true }, { heartbeat: 0 }])('a site that cannot be pinged raises only once gone: %o', (kind) => {
  const site = world(kind);
  site.pass(5 * HOUR);
  site.restart();
  site.pass(5 * HOUR);
  site.leave(true);
  site.pass(GRACE - MINUTE);
  expect(site.silences).toEqual([]);
  site.pass(MINUTE);
  expect(site.silences).toEqual([true]);
});
