import type { StandingAlarm } from '../../agent/alarms/event.ts';
import type { JournalEntry, UplinkParts } from '../../agent/uplinks/uplink.ts';

/** What an uplink needs of the agent, held in memory. */
export function memoryJournal() {
  const entries: JournalEntry[] = [];
  const listeners = new Set<() => void>();
  const journal = {
    cursor: 0,
    alarms: [] as StandingAlarm[],
    logged: [] as string[],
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
      after: (seq, limit) => entries.slice(seq, seq + limit),
      acknowledge(seq) {
        journal.cursor = seq;
      },
      watch(listener) {
        listeners.add(listener);
        return () => listeners.delete(listener);
      },
    },
    presence: () => ({
      gateway: 'ps-1',
      version: '1.0.0',
      time: new Date().toISOString(),
      journal: 'j',
      seq: entries.length,
      alarms: journal.alarms,
    }),
    log: { debug() {}, info: record, warn: record, error: record },
  };
  return Object.assign(journal, { parts });
}
