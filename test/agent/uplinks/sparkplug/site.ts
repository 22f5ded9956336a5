import { onTestFinished } from 'vitest';
import { systemClock } from '../../../../agent/clock.ts';
import { LatestReadings } from '../../../../agent/status/latest-readings.ts';
import { sparkplugSchema } from '../../../../agent/uplinks/sparkplug/config.ts';
import { startSparkplugUplink } from '../../../../agent/uplinks/sparkplug/uplink.ts';
import { frameOf } from '../../../rigs/agent-parts.ts';
import { memoryJournal } from '../../../rigs/memory-journal.ts';

export const RADAR = { id: 1, device: 'radar', points: [{ name: 'level', unit: 'm' }, { name: 'temp' }] };

/** A gateway with one device and one monitor, held in memory. */
export function memorySite() {
  const journal = memoryJournal();
  const latest = new LatestReadings();
  const listeners = new Set();
  const states = new Map();
  const clock = { ...systemClock(), wall: (time) => time + site.clockStep };
  let time = Date.now() - 3_600_000;
  const site = {
    journal,
    frames: [],
    cursor: 0,
    clockStep: 0,
    poll(values, layout = RADAR) {
      const frame = frameOf(layout.device, layout.points, ++time, values);
      if (layout === RADAR) latest.see(frame);
      site.frames.push({ ...frame, layout, seq: site.frames.length + 1, unsynchronised: false });
      for (const listener of listeners) listener();
    },
    alarm(monitor, raised, extra = {}) {
      journal.alarms = [...journal.alarms.filter((each) => each.monitor !== monitor), ...(raised ? [{ monitor }] : [])];
      const type = raised ? 'alarm.raised' : 'alarm.cleared';
      journal.append(1, { type, monitor, time: new Date(time).toISOString(), ...extra });
    },
    start(port, settings = {}) {
      const { url, ...config } = sparkplugSchema.parse({
        type: 'sparkplug',
        url: `mqtt://127.0.0.1:${port}`,
        ...settings,
      });
      const uplink = startSparkplugUplink({ ...url, ...config, name: 'scada' }, parts);
      onTestFinished(() => uplink.stop());
      return uplink;
    },
  };
  const parts = {
    ...journal.parts,
    clock,
    monitors: ['high'],
    points: RADAR.points.map(({ name, unit }) => ({ name: `radar.${name}`, unit, device: 'radar' })),
    latest: () => latest.list(),
    states: { load: (name) => states.get(name), save: (name, state) => states.set(name, state) },
    readings: () => ({
      delivered: () => site.cursor,
      newest: () => site.frames.length,
      after: (seq, limit) => site.frames.slice(seq, seq + limit),
      acknowledge(seq) {
        site.cursor = seq;
      },
      watch(listener) {
        listeners.add(listener);
        return () => listeners.delete(listener);
      },
    }),
  };
  return site;
}
