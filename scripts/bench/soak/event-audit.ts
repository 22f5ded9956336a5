import type { Event } from '../../../agent/alarms/event.ts';
import type { Status } from '../../../agent/status/status.ts';

/** The numbers up to the journal's last that the receiver lacks, and those that it has under two ids. */
export function gapsIn(events: readonly Event[], { journal, seq }: Status): string[] {
  const counts = new Uint32Array(seq + 1);
  for (const event of events) if (event.journal === journal) counts[event.seq]++;
  return [...counts].flatMap((count, number) =>
    number > 0 && count !== 1 ? [`${count} events numbered ${number}`] : [],
  );
}

/** Each episode must begin once, page at most once unless it was held in between, and end once or still stand. */
export function brokenEpisodes(events: readonly Event[], { alarms, held }: Status): string[] {
  const faults: string[] = [];
  const open = new Map<string | undefined, Event>();
  const ended = new Set<string | undefined>();
  for (const event of events.toSorted((a, b) => a.seq - b.seq)) {
    const { seq, type, alarm, monitor } = event;
    const before = open.get(monitor);
    if (type === 'alarm.raised' || type === 'alarm.held') {
      const isRepeat = before && (before.alarm !== alarm || (before.type === type && type === 'alarm.raised'));
      if (isRepeat || ended.has(alarm)) faults.push(`event ${seq} raises ${monitor} again`);
      open.set(monitor, event);
    } else if (type === 'alarm.cleared' || type === 'alarm.ended') {
      if (before?.alarm !== alarm) faults.push(`event ${seq} clears ${monitor}, which does not stand`);
      open.delete(monitor);
      ended.add(alarm);
    }
  }
  const standing = new Set([...alarms, ...(held ?? [])].map(({ alarm }) => alarm));
  const forgotten = [...open.values()].filter(({ alarm = '' }) => !standing.has(alarm));
  return [...faults, ...forgotten.map(({ seq, monitor }) => `${monitor} of event ${seq} was never cleared`)];
}

export function episodesOf(events: readonly Event[], name?: string): number {
  return new Set(
    events.filter(({ alarm, monitor }) => alarm && (name ?? monitor) === monitor).map(({ alarm }) => alarm),
  ).size;
}
