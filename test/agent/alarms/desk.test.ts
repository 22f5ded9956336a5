import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openAlarmDesk } from '../../../agent/alarms/desk.ts';
import { standingAfter } from '../../../agent/alarms/standing.ts';
import { operate } from '../../../agent/operators/operate.ts';
import { HOUR, MINUTE } from '../../../foundation/duration.ts';
import { manualClock } from '../../rigs/agent-parts.ts';

const T = 1.8e12;
const CONFIGS = [
  { name: 'high', asset: 'pump1', priority: 'high', isRule: true },
  { name: 'health', asset: 'pump1', priority: 'medium', isRule: false },
  { name: 'shape', asset: 'pump1', priority: 'medium', isRule: false },
  { name: 'trial', asset: 'pump2', priority: 'medium', isRule: false, shadow: true },
  ...Array.from({ length: 14 }, (_, index) => ({
    name: `m${index}`,
    asset: `a${index}`,
    priority: 'low',
    isRule: false,
  })),
];

function site() {
  const clock = manualClock(T);
  const saved = new Map();
  const states = {
    load: (name) => structuredClone(saved.get(name)),
    save: (name, state) => saved.set(name, structuredClone(state)).size,
  };
  const standing = new Map();
  const events = [];
  const append = (event) => {
    events.push(event);
    const after = standingAfter(standing.get(event.monitor), event);
    if (after) standing.set(event.monitor, after);
    else standing.delete(event.monitor);
  };
  const monitors = { acceptAsNormal: (name) => `${name} retrains.` };
  const self = {
    events,
    standing,
    desk: openAlarmDesk({ standing, append, clock, states }),
    raise: (name) =>
      self.desk.alarms.raise(name, clock.steady(), {
        ...CONFIGS.find((config) => config.name === name),
        message: 'bad',
      }),
    clear: (name) => self.desk.alarms.clear(name, clock.steady(), 'well'),
    wait: (span) => clock.moveTo(clock.steady() + span),
    act: (request) =>
      operate({ by: 'tech', ...request }, { desk: self.desk, monitors, configs: CONFIGS, devices: ['pump1'] }),
    restart() {
      self.desk.stop();
      self.desk = openAlarmDesk({ standing, append, clock, states });
      self.desk.alarms.closeAllBut(
        CONFIGS.map(({ name }) => name),
        clock.steady(),
      );
      self.desk.alarms.review();
    },
    pages: () => events.filter(({ type }) => type === 'alarm.raised').map(({ monitor }) => monitor),
  };
  return self;
}

test('related alarms page once, a limit is never absorbed, and a member that outlasts its leader is raised', () => {
  const { raise, clear, wait, pages, events } = site();
  for (const name of ['health', 'shape', 'high']) raise(name);
  expect(pages()).toEqual(['health', 'high']);
  expect(events[1]).toMatchObject({ type: 'alarm.held', held: 'grouped', group: events[0].alarm });
  wait(HOUR);
  clear('health');
  wait(5 * MINUTE);
  expect(events.at(-1)).toMatchObject({
    type: 'alarm.raised',
    monitor: 'shape',
    alarm: events[1].alarm,
    raised: events[1].time,
  });
});

test('a flood is summarised, lets a limit through, and gives up what still stands when it is over', () => {
  const { raise, clear, wait, pages } = site();
  for (let index = 0; index < 14; index++) raise(`m${index}`);
  raise('high');
  expect(pages().slice(10)).toEqual(['site:flood', 'high']);
  for (const name of ['m10', 'm11', 'm12']) clear(name);
  wait(11 * MINUTE);
  expect(pages().slice(12)).toEqual(['m13']);
});

test('maintenance leaves limits live, is kept out of learning, and expires across a restart', () => {
  const rig = site();
  rig.act({ action: 'maintenance', target: 'pump1', for: '4h', reason: 'new seal' });
  expect(rig.events[0]).toMatchObject({ type: 'maintenance.started', by: 'tech', reason: 'new seal' });
  for (const name of ['health', 'high', 'm0']) rig.raise(name);
  rig.wait(3 * HOUR);
  rig.restart();
  expect(rig.pages()).toEqual(['high', 'm0']);
  rig.wait(HOUR);
  expect(rig.pages()).toEqual(['high', 'm0', 'health']);
  expect(rig.desk.stretches.of({ name: 'shape', asset: 'pump1' }).excluded).toEqual([{ from: T, to: T + 4 * HOUR }]);
});

test('an acknowledged alarm still stands, and one marked as normal is given to learning', () => {
  const { raise, clear, wait, act, standing, desk } = site();
  raise('health');
  act({ action: 'ack', target: 'health' });
  expect(standing.get('health').acknowledged.by).toBe('tech');
  wait(HOUR);
  clear('health');
  expect(desk.stretches.of(CONFIGS[1])).toEqual({ excluded: [{ from: T, to: T + HOUR }], normal: [] });
  expect(act({ action: 'ack', target: 'health', normal: true })).toBe('health retrains.');
  expect(desk.stretches.of(CONFIGS[1])).toEqual({ excluded: [], normal: [{ from: T, to: T + HOUR }] });
});

test.each([
  [{ action: 'shelve', target: 'helth', for: '1h' }, 'Did you mean "health"?'],
  [{ action: 'shelve', target: 'health' }, 'either --for'],
  [{ action: 'shelve', target: 'health', for: '4' }, '--for must be a duration'],
  [{ action: 'ack', target: '' }, /^The target must have at least 1 character\.$/],
  [{ action: 'ack', by: ' ' }, /^--by must have at least 1 character\.$/],
  [{ action: 'shelf', target: 'health' }, /^The action cannot be "shelf"\. Did you mean "shelve"\?$/],
  [{ action: 'ack', monitor: 'health' }, /^The request has no key "monitor"\.$/],
  [{ action: 'ack', target: 'high', normal: true }, 'learns nothing'],
  [{ action: 'ack', target: 'high' }, 'no standing alarm'],
])('%j is refused', (request, message) => expect(() => site().act(request)).toThrow(message));

test('whatever happens, a fault that lasts is paged once or has a leader that was, and a shadow monitor never', () => {
  const name = fc.constantFrom(...CONFIGS.map((config) => config.name));
  const step = fc.tuple(
    fc.constantFrom('raise', 'raise', 'raise', 'clear', 'shelve', 'maintenance', 'wait', 'restart'),
    name,
  );
  fc.assert(
    fc.property(fc.array(step, { minLength: 40, maxLength: 120 }), (steps) => {
      const rig = site();
      for (const [what, target] of steps) {
        if (what === 'shelve') rig.act({ action: what, target, for: '1h' });
        else if (what === 'maintenance') rig.act({ action: what, target: 'pump1', for: '5m' });
        else rig[what](what === 'wait' ? MINUTE : target);
      }
      rig.wait(2 * HOUR);
      const standing = [...rig.standing.values()];
      const isSpokenFor = ({ held, group }) => !held || standing.some((other) => other.alarm === group && !other.held);
      expect(standing.filter((alarm) => alarm.monitor !== 'trial' && !isSpokenFor(alarm))).toEqual([]);
      expect(rig.pages()).not.toContain('trial');
      for (const episode of Map.groupBy(
        rig.events.filter(({ alarm }) => alarm),
        ({ alarm }) => alarm,
      ).values()) {
        expect(episode.map(({ type }) => type.slice(6)).join(' ')).toMatch(
          /^(held( ended)?|(held )?raised( cleared)?)$/,
        );
      }
    }),
    { seed: 9, numRuns: 200 },
  );
});
