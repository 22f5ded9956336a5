import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openAlarmDesk } from '../../../agent/alarms/desk.ts';
import { loadConfig } from '../../../agent/config/config.ts';
import { pumpStation } from '../../../agent/demo/pump-station.ts';
import { startMonitors } from '../../../agent/monitors/monitors.ts';
import { PumpStation } from '../../../drivers/simulator/pump-station/plant.ts';
import { HOUR, MINUTE, SECOND } from '../../../foundation/duration.ts';
import { configFile, frameOf, manualClock, quietLog } from '../../rigs/agent-parts.ts';

const { start, models } = pumpStation;
const POLL = 15 * SECOND;

/** The first event of the demo's learnt level monitor, beside its well, on the plant that `arrange` has upset. */
function firstEvent(arrange) {
  // With the demo's own vote, the alarm comes before the rain is heavy enough to be a storm.
  const text = `gateway: { id: g }${pumpStation.config(502).replace(/tau: [\d.]+/, 'tau: 0.8')}`;
  const files = Object.fromEntries(models.map((name) => [name, readFileSync(`models/pretrained/${name}`)]));
  const config = loadConfig(configFile(text, files));
  const clock = manualClock(start);
  const states = { load() {}, save: () => 0 };
  const standing = new Map();
  const events = [];
  const append = (event) => {
    events.push(event);
    if (event.alarm) standing.set(event.monitor, { ...event, since: event.time });
    if (event.type === 'alarm.cleared' || event.type === 'alarm.ended') standing.delete(event.monitor);
  };
  const monitors = startMonitors(config.monitors, {
    catalog: config.catalog,
    gateway: config.gateway,
    devices: [],
    alarms: openAlarmDesk({ standing, append, clock, states }).alarms,
    clock,
    states,
    log: quietLog,
    report() {},
    stretches: () => ({ normal: [], faulty: [] }),
    lastSeq: () => 0,
    wells: { configs: config.wells, onFrame() {}, append },
  });
  const plant = new PumpStation(14, start);
  arrange(plant, clock);
  for (let time = start; time < start + 14 * HOUR; time += POLL) {
    plant.advanceTo(time);
    clock.moveTo(time);
    for (const [index, { current, running, tripped }] of plant.pumps.entries()) {
      monitors.see(frameOf(`pump${index + 1}`, ['current', 'running', 'tripped'], time, [current, +running, +tripped]));
    }
    monitors.see(frameOf('radar', ['level', 'float'], time, [plant.radarLevel, +plant.floatHigh]));
    const first = events.find(({ monitor }) => monitor === 'level-shape');
    if (first) return first;
  }
}

test("a pump that blocks in mid-run does not hold a learning monitor's alarm", () => {
  const event = firstEvent((plant, clock) =>
    clock.at(start + 52 * MINUTE, () => {
      expect(plant.pumps[0].running).toBe(true);
      plant.faults.add('pump1-blocked');
    }),
  );
  expect(event.type).toBe('alarm.raised');
});

test("a storm holds a learning monitor's alarm", () => {
  const event = firstEvent((plant) => plant.addStorm({ start: start + 2 * HOUR, duration: 12 * HOUR, peak: 0.8 }));
  expect(event).toMatchObject({ type: 'alarm.held', held: 'weather' });
});
