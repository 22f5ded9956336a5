import type { StandingAlarm } from '../../agent/alarms/event.ts';
import { systemClock } from '../../agent/clock.ts';
import type { Layout, StoredFrame } from '../../agent/store/readings/stored-frame.ts';
import type { JournalEntry, ReadingQueue, UplinkParts } from '../../agent/uplinks/uplink.ts';

/** Stored frames, held in memory. A NaN is a missing value. */
export function memoryReadings() {
  const frames: StoredFrame[] = [];
  const layouts = new Map<string, Layout>();
  const listeners = new Set<() => void>();
  const readings = {
    cursor: 0,
    frames,
    add(device: string, time: number, named: Record<string, number>, unsynchronised = false) {
      const key = [device, ...Object.keys(named)].join();
      const points = Object.keys(named).map((name) => ({ name }));
      const layout = layouts.get(key) ?? { id: layouts.size + 1, device, points };
      layouts.set(key, layout);
      const values = Float64Array.from(Object.values(named));
      const quality = Uint8Array.from(values, (value) => Number(Number.isNaN(value)));
      frames.push({ seq: frames.length + 1, time, unsynchronised, layout, values, quality });
      for (const listener of listeners) listener();
    },
  };
  const queue: ReadingQueue = {
    delivered: () => readings.cursor,
    after: (seq, limit) => frames.slice(seq, seq + limit),
    newest: () => frames.length,
    acknowledge(seq) {
      readings.cursor = seq;
    },
    watch(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
  return Object.assign(readings, { queue });
}

/** What an uplink needs of the agent, held in memory. */
export function memoryJournal() {
  const entries: JournalEntry[] = [];
  const listeners = new Set<() => void>();
  const journal = {
    cursor: 0,
    /** How many events came before the present journal id. */
    origin: 0,
    alarms: [] as StandingAlarm[],
    logged: [] as string[],
    readings: memoryReadings(),
    saved: new Map<string, unknown>(),
    append(count = 1, extra: object = {}) {
      for (let added = 0; added < count; added++) {
        const seq = entries.length + 1;
        entries.push({ seq, body: JSON.stringify({ id: `j-${seq}`, seq, message: 'The level is high.', ...extra }) });
      }
      for (const listener of listeners) listener();
    },
  };
  const record = (message: string) => void journal.logged.push(message);
  const parts: UplinkParts = {
    gateway: 'ps-1',
    events: {
      delivered: () => journal.cursor,
      newest: () => entries.length,
      after: (seq, limit) => entries.slice(seq, seq + limit),
      acknowledge(seq) {
        journal.cursor = seq;
      },
      watch(listener) {
        listeners.add(listener);
        return () => listeners.delete(listener);
      },
    },
    readings: () => journal.readings.queue,
    points: [],
    latest: () => [],
    monitors: [],
    states: {
      load: (name) => structuredClone(journal.saved.get(name)),
      save(name, state) {
        journal.saved.set(name, structuredClone(state));
        return 0;
      },
    },
    clock: systemClock(),
    presence: () => ({
      gateway: 'ps-1',
      version: '1.0.0',
      time: new Date().toISOString(),
      journal: 'j',
      seq: entries.length - journal.origin,
      alarms: journal.alarms,
    }),
    log: { debug() {}, info: record, warn: record, error: record },
  };
  return Object.assign(journal, { parts });
}
