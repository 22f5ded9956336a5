import type { EventDraft, StandingAlarm } from './event.ts';

/** What stands for an event's monitor once the event has happened. */
export function standingAfter(before: StandingAlarm | undefined, event: EventDraft): StandingAlarm | undefined {
  const { type, alarm, monitor, priority, asset, time, message, held, group, by } = event;
  if (!alarm || !monitor || !priority) return before;
  if (type === 'alarm.raised' || type === 'alarm.held') {
    return { alarm, monitor, priority, asset, since: event.raised ?? time, message, held, group };
  }
  if (before?.alarm !== alarm) return before;
  if (type === 'alarm.acknowledged') return { ...before, acknowledged: { by: by ?? '', time } };
  return type === 'alarm.cleared' || type === 'alarm.ended' ? undefined : before;
}
