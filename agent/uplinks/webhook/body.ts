import { formatDuration, MINUTE, type Milliseconds } from '../../../foundation/duration.ts';
import { type Event, PRIORITIES, type Priority } from '../../alarms/event.ts';
import type { Presence } from '../uplink.ts';
import type { WebhookConfig } from './config.ts';
import { fillTemplate } from './template.ts';

const LATE_AFTER: Milliseconds = MINUTE;

/** A clear carries the priority of its raise, and so passes or stays with it. */
export function passes({ priority }: Event, least: Priority | undefined): boolean {
  return !least || (priority !== undefined && PRIORITIES.indexOf(priority) >= PRIORITIES.indexOf(least));
}

/** The event as it should be told now: nobody should drive out for an alarm that is over. */
export function bodyOf(
  event: Event,
  now: Pick<Presence, 'time' | 'alarms'>,
  { body, contentType }: Pick<WebhookConfig, 'body' | 'contentType'>,
  age: Milliseconds = Date.parse(now.time) - Date.parse(event.time),
): string {
  const late = age >= LATE_AFTER;
  const standing = now.alarms.find(({ monitor }) => monitor === event.monitor);
  const clearedSince = event.type === 'alarm.raised' ? standing?.alarm !== event.alarm : undefined;
  const notes = [
    late && `Sent ${formatDuration(age)} late.`,
    late && clearedSince === false && 'It still stands.',
    clearedSince && 'It has cleared since.',
    standing && standing.alarm !== event.alarm && 'A newer alarm of this monitor stands.',
  ].filter(Boolean);
  const message = notes.length > 0 ? `${event.message} (${notes.join(' ')})` : event.message;
  if (!body) return JSON.stringify({ ...event, message, late, clearedSince });
  const state = clearedSince ? 'cleared since' : event.type.replace(/^alarm\./, '');
  return fillTemplate(body, contentType, { ...event, message, state });
}
