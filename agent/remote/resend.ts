import { z } from 'zod';
import { InputError } from '../../foundation/errors.ts';
import type { Event } from '../alarms/event.ts';
import type { Journal } from '../store/journal.ts';
import { shorten } from '../uplinks/event-delivery.ts';

const PAGE_EVENTS = 200;
/** Small, so that a new alarm does not wait long behind a page. */
const PAGE_BYTES = 32_000;
const MOST_JOURNALS = 50;

const requestSchema = z.object({
  journal: z.string(),
  from: z.int().positive(),
  to: z.int().positive(),
  short: z.boolean().optional(),
});
export type ResendRequest = z.infer<typeof requestSchema>;

export interface EventPage {
  readonly events: Event[];
  /** The page accounts for every event up to here: one that it lacks is no longer stored. */
  readonly through: number;
  /** The journal's newest event. Absent if the gateway no longer has that journal. */
  readonly last?: number;
  /** The journal before it, if that is still stored. */
  readonly previous?: string;
}

type History = ReturnType<Journal['history']>;

/** The event at a position, if it is stored. */
function eventAt(history: History, position: number): Event | undefined {
  const [entry] = position > 0 ? history.after(position - 1, 1) : [];
  return entry?.seq === position ? JSON.parse(entry.body) : undefined;
}

/** Journals lie end to end, so the event before one's first is the last of the one before. */
function locate(journal: Journal, history: History, id: string): { origin: number; last: number } | undefined {
  let candidate: Pick<Event, 'journal' | 'seq'> | undefined = { journal: journal.id, seq: journal.seq };
  for (let hops = 0, end = history.end; candidate && hops < MOST_JOURNALS; hops++) {
    end -= candidate.seq;
    if (candidate.journal === id) return { origin: end, last: candidate.seq };
    candidate = eventAt(history, end);
  }
  return undefined;
}

/** Answers with the first page of the events numbered `from` to `to` in one journal. */
export function resend(journal: Journal, fields: unknown): EventPage {
  const request = requestSchema.safeParse(fields).data;
  if (!request) throw new InputError('A resend needs `journal`, and `from` and `to` as whole numbers from 1.');
  const history = journal.history();
  const place = locate(journal, history, request.journal);
  if (!place) return { events: [], through: 0 };

  const { origin, last } = place;
  const to = Math.min(request.to, last);
  const entries = request.from > to ? [] : history.after(origin + request.from - 1, PAGE_EVENTS + 1);
  const events: Event[] = [];
  let through = to;
  let bytes = 0;
  for (const { seq: position, body } of entries) {
    if (position - origin > to) break;
    const size = Buffer.byteLength(body);
    bytes += size;
    if (events.length === PAGE_EVENTS || (events.length > 0 && bytes > PAGE_BYTES)) {
      through = position - origin - 1;
      break;
    }
    events.push(JSON.parse(request.short || size > PAGE_BYTES ? shorten(body) : body));
  }
  return { events, through, last, previous: eventAt(history, origin)?.journal };
}
