import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openAlarmDesk } from '../../../agent/alarms/desk.ts';
import { loadConfig } from '../../../agent/config/config.ts';
import { startDeriver } from '../../../agent/derived/derived.ts';
import { startMonitors } from '../../../agent/monitors/monitors.ts';
import { lingeringWords, stateWords } from '../../../agent/status/monitor-state.ts';
import { openStore } from '../../../agent/store/store.ts';
import { DAY } from '../../../foundation/duration.ts';
import { encodeModel } from '../../../models/model-file.ts';
import { train } from '../../../models/pipeline/train.ts';
import { faulty, runs } from '../../models/detectors/precritical-cuts.contract.ts';
import { configFile, frameOf, manualClock, quietLog } from '../../rigs/agent-parts.ts';

const SITE = `gateway: { id: g }
buses: { plc: { type: modbus-tcp, host: 127.0.0.1 } }
devices:
  radar:
    bus: plc
    points:
      level: { table: holding, address: 0, type: float32, unit: m }
      temp: { table: holding, address: 2, type: float32 }
monitors:
  high: { kind: limit, inputs: [radar.level], above: 4.2, for: 3s, priority: high }
`;

/** An agent without wires: `feed` gives the radar one frame a second. */
function site(text = SITE, files = {}) {
  const config = loadConfig(configFile(text, files));
  const { devices } = config.polling;
  const clock = manualClock(1e12);
  const events = [];
  let store = null;
  let monitors = null;
  let desk = null;
  const deriver = startDeriver(config.derived, { onFrame: (frame) => monitors.see(frame) });
  return {
    events,
    stretches: () => desk.stretches,
    health: () => monitors.health(),
    story: () => events.map(({ type, monitor }) => `${type} ${monitor}`),
    async start(configs = config.monitors) {
      store = await openStore(config.gateway, quietLog);
      const { journal, states } = store;
      const append = (draft) => events.push(journal.append(draft));
      desk = openAlarmDesk({ standing: journal.standing, append, clock, states });
      monitors = startMonitors(configs, {
        catalog: config.catalog,
        gateway: config.gateway,
        devices,
        alarms: desk.alarms,
        stretches: (monitor) => desk.stretches.of(monitor),
        states,
        clock,
      });
    },
    feed(seconds, level, temp = 20, problem = undefined) {
      for (let second = 0; second < seconds; second++) {
        clock.moveTo(clock.steady() + 1000);
        const frame = { ...frameOf('radar', devices[0].points, clock.steady(), [level, temp]), problem };
        monitors.see(frame);
        deriver.see(frame);
      }
    },
    async stop() {
      monitors.stop();
      await store.close();
    },
  };
}

test('an alarm is a sentence with values, units and evidence', async () => {
  const { start, feed, stop, events } = site();
  await start();
  feed(10, 4.31);
  await stop();
  expect(events).toMatchObject([
    { type: 'alarm.raised', monitor: 'high', priority: 'high', evidence: { blame: ['radar.level'] } },
  ]);
  expect(events[0].message).toMatch(/^radar.level is 4.31 m, above 4.2 m for 3 s/);
  expect(events[0].evidence.readings['radar.level'].at(-1)).toEqual([events[0].time, 4.31]);
});

test('a drowned radar and a restart leave the flood alarm standing until a good reading clears it', async () => {
  const { start, feed, stop, story, events } = site();
  await start();
  feed(10, 5);
  feed(60, 'invalid');
  await stop();
  await start();
  feed(60, 'invalid');
  feed(10, 5);
  expect(story()).toEqual(['alarm.raised high']);
  feed(10, 1);
  await stop();
  expect(story()).toEqual(['alarm.raised high', 'alarm.cleared high']);
  expect(events[1].alarm).toBe(events[0].alarm);
});

test('a silent device raises one alarm with no monitor configured', async () => {
  const { start, feed, stop, story } = site();
  await start([]);
  feed(5, 'timeout', 'timeout');
  feed(1, 1);
  expect(story()).toEqual([]);
  feed(2000, 'timeout', 'timeout');
  feed(1, 1);
  await stop();
  expect(story()).toEqual(['alarm.raised silent:radar', 'alarm.cleared silent:radar']);
});

test('a watched point that stays missing on a live device raises an alarm', async () => {
  const { start, feed, stop, story } = site();
  await start();
  feed(1000, 'invalid');
  feed(1, 1);
  await stop();
  expect(story()).toEqual(['alarm.raised blind:radar.level', 'alarm.cleared blind:radar.level']);
});

test.each(['5m', '30m'])(
  'a device that is silent after %s gives one alarm, not one more for what is derived from it',
  async (after) => {
    const derived = 'derived: { depth: radar.level - 1, double: 2 * derived.depth }\n';
    const text = SITE.replace('[radar.level]', '[derived.double]').replace(
      'bus: plc',
      `bus: plc\n    silentAfter: ${after}`,
    );
    const { start, feed, stop, story } = site(text + derived);
    await start();
    feed(1, 1);
    feed(2000, 'timeout', 'timeout', 'no reply');
    feed(1, 1);
    expect(story()).toEqual(['alarm.raised silent:radar', 'alarm.cleared silent:radar']);
    feed(2000, 'invalid');
    await stop();
    expect(story().slice(2)).toEqual(['alarm.raised blind:derived.double']);
  },
);

test('a device that may be silent raises no alarm for what is derived from it', async () => {
  const text = SITE.replace('[radar.level]', '[derived.depth]').replace('bus: plc', 'bus: plc\n    silentAfter: false');
  const { start, feed, stop, story } = site(`${text}derived: { depth: radar.level - 1 }\n`);
  await start();
  feed(1, 1);
  feed(2000, 'timeout', 'timeout', 'no reply');
  await stop();
  expect(story()).toEqual([]);
});

test('what training must leave out outlasts a quiet week after a restart', async () => {
  const { start, stop, stretches } = site(`${SITE}  health: { kind: auto, inputs: [radar.level] }\n`);
  await start();
  stretches().noteEpisode('health', { alarm: 'a', from: 1, to: 2 });
  stretches().noteMaintenance(undefined, { from: 3, to: 4 });
  await stop();
  await start();
  const now = performance.now.bind(performance);
  const weekLater = vi.spyOn(performance, 'now').mockImplementation(() => now() + 8 * DAY);
  onTestFinished(() => weekLater.mockRestore());
  await stop();
  await start();
  expect(stretches().of({ name: 'health' }).excluded).toHaveLength(2);
  await stop();
});

test('an episode whose end a full disk kept only in the journal is not left out of learning for ever', async () => {
  const { start, stop, stretches } = site(`${SITE}  health: { kind: auto, inputs: [radar.level] }\n`);
  await start();
  stretches().noteEpisode('health', { alarm: 'a', from: 1, to: Infinity });
  await stop();
  await start();
  expect(stretches().of({ name: 'health' }).excluded).toEqual([{ from: 1, to: 1e12 }]);
  await stop();
});

test('removing a monitor closes its alarm and says why', async () => {
  const { start, feed, stop, events } = site();
  await start();
  feed(10, 5);
  await stop();
  await start([]);
  await stop();
  expect(events[1]).toMatchObject({ type: 'alarm.cleared', message: expect.stringContaining('no longer configured') });
});

test('whatever the readings and restarts, each episode is raised once and then cleared once', async () => {
  const step = fc.tuple(fc.constantFrom(1, 5, 'timeout', 'restart'), fc.integer({ min: 1, max: 15 }));
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 5, maxLength: 15 }), async (steps) => {
      const { start, feed, stop, events } = site();
      await start();
      for (const [what, seconds] of steps) {
        if (what === 'restart') await stop().then(() => start());
        else feed(seconds, what, what);
      }
      feed(20, 1);
      await stop();
      expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
      for (const episode of Map.groupBy(events, ({ alarm }) => alarm).values()) {
        expect(episode.map(({ type }) => type)).toEqual(['alarm.raised', 'alarm.cleared']);
      }
    }),
    { seed: 4, numRuns: 25 },
  );
});

test('a device whose heartbeat has stalled counts as silent', async () => {
  const { start, feed, stop, events } = site();
  await start();
  feed(60, 'stale', 7);
  expect(events).toEqual([]);
  feed(20, 'stale', 7, 'its heartbeat has stalled');
  await stop();
  expect(events).toMatchObject([{ monitor: 'silent:radar', message: expect.stringContaining('heartbeat') }]);
});

test('a limit alarm is raised in its own right while a precritical-cuts alarm stands on the same asset', async () => {
  const bySecond = runs.map((run) => ({
    ...run,
    table: { ...run.table, times: run.table.times.map((_, row) => 1000 * row) },
  }));
  const { model } = train(bySecond, { kind: 'precritical-cuts', settings: {} });
  const { start, feed, stop, story } = site(
    `${SITE}  trip: { model: trip.model, inputs: [radar.temp, radar.level], priority: critical }\n`,
    { 'trip.model': encodeModel(model) },
  );
  await start();
  for (let row = 0; row < 320; row++) feed(1, Math.min(4.1, faulty[1][row]), faulty[0][row]);
  feed(10, 4.5, faulty[0][320]);
  await stop();
  expect(story()).toEqual(['alarm.raised trip', 'alarm.raised high']);
});

test('a monitor without readings says so, unless its machine is known to rest', async () => {
  const { start, feed, stop, health } = site(
    `${SITE}  gated: { kind: limit, inputs: [radar.level], above: 9, when: radar.temp }\n`,
  );
  const after = (...readings) => {
    feed(...readings);
    return health().map(stateWords);
  };
  await start();
  feed(60, 1, 1);
  expect(after(1, 'invalid', 1)).toEqual(['watching', 'watching']);
  expect(after(60, 'invalid', 1)).toEqual(['no readings', 'no readings']);
  expect(health()[0]).toMatchObject({ state: 'watching', blind: true, canRelearn: undefined });
  expect(after(60, 'invalid', 0)).toEqual(['no readings', 'watching']);
  expect(after(60, 'timeout', 'timeout')).toEqual(['no readings', 'no readings']);
  expect(after(60, 5, 1)).toEqual(['in alarm', 'watching']);
  expect(after(60, 'invalid', 1)[0]).toBe('in alarm, no readings');
  await stop();
});

test('an alarm that stands below its threshold says why', () => {
  expect(lingeringWords({ state: 'in alarm', score: 4.3, threshold: 5 })).toMatch(/^clears once/);
  expect(lingeringWords({ state: 'in alarm', score: 6, threshold: 5 })).toBeUndefined();
});
