import { OperationError } from '../../../foundation/errors.ts';
import type { Event } from '../../alarms/event.ts';
import type { Office } from '../office/office.ts';
import type { Site } from '../office/sites.ts';
import { askEvents, wholeRange } from './pages.ts';

const FIRST_WINDOW = 25;
const WIDEST_WINDOW = 400;
export const MOST_PAST_EVENTS = 100_000;

export interface HistoryLimits {
  /** Epoch milliseconds. */
  readonly since: number;
  readonly last: number;
}

/** A gateway's newest stored events, oldest first. It reads backwards, so a metered link carries little more than those. */
export async function pastEvents(office: Office, site: Site, { since, last }: HistoryLimits): Promise<Event[]> {
  const { gateway } = site;
  if (!site.online) throw new OperationError('It is offline.');
  if (!site.heartbeat) throw new OperationError('It is too old to resend. Update it, or run `picket events` there.');
  // An unsynchronised clock may have shown 1970 for an event of a minute ago.
  const isOld = ({ time, clock }: Event): boolean => !clock && Date.parse(time) < since;
  const visited = new Set<string>();
  let events: Event[] = [];
  let window = FIRST_WINDOW;
  let isDone = false;
  for (let journal = site.journal; journal && !isDone && !visited.has(journal); ) {
    visited.add(journal);
    const ask = askEvents.bind(null, office, gateway, journal);
    const extent = await ask([Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER]);
    for (let to = extent.last ?? 0; to > 0 && !isDone; window = Math.min(2 * window, WIDEST_WINDOW)) {
      const first = Math.max(1, to + 1 - Math.min(window, last - events.length));
      const found = await wholeRange(ask, [first, to]);
      events = [...found, ...events];
      isDone = found.length === 0 || events.length >= last || found.some(isOld);
      to = first - 1;
    }
    journal = extent.previous;
  }
  const start = events.findIndex((event) => Date.parse(event.time) >= since);
  const afterOld = events.findLastIndex(isOld) + 1;
  return events.slice(start < 0 ? afterOld : Math.min(start, afterOld)).filter((event) => !isOld(event));
}
