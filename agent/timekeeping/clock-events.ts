import { formatDuration, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import type { EventDraft } from '../alarms/event.ts';
import type { Position, Stretch } from './trust.ts';

type Untimed = Omit<EventDraft, 'time'>;

const iso = (time: number): string => new Date(time).toISOString();

function describeOffset(offset: Milliseconds): string {
  return `${offset < 0 ? 'back' : 'forward'} by ${formatDuration(Math.round(Math.abs(offset) / SECOND) * SECOND)}`;
}

export function steppedEvent(offset: Milliseconds): Untimed {
  return { type: 'clock.stepped', message: `The clock was set ${describeOffset(offset)}`, offset };
}

/** `moved` is added to the readings now. Events are never rewritten, so theirs is the stretch's whole correction. */
export function correctedEvent({ start, bootTime, correction }: Stretch, end: Position, moved: Milliseconds): Untimed {
  const from = iso(bootTime + start.uptime);
  const to = iso(bootTime + end.uptime);
  const outcome = moved === 0 ? 'have the right time' : `were moved ${describeOffset(moved)}`;
  const hasEvents = start.event !== undefined && end.event !== undefined && end.event > start.event;
  return {
    type: 'clock.corrected',
    message: `The readings taken while the clock showed ${from} to ${to} ${outcome}`,
    offset: correction,
    concerns: { from, to, ...(hasEvents && { firstSeq: start.event + 1, lastSeq: end.event }) },
  };
}
