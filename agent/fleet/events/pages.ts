import { z } from 'zod';
import { OperationError } from '../../../foundation/errors.ts';
import { type Event, PRIORITIES } from '../../alarms/event.ts';
import type { EventPage, ResendRequest } from '../../remote/resend.ts';
import { Refusal } from '../office/ask.ts';
import type { Office } from '../office/office.ts';
import type { Range } from './journal-order.ts';

const MOST_AFTER_REFUSAL = 16;

const text = z.string().optional();

/** Fields that it does not name pass through, as those of a newer gateway must. */
export const eventSchema = z.looseObject({
  id: z.string().max(100),
  gateway: text,
  journal: z.string().max(100),
  seq: z.int().positive(),
  time: z.string(),
  type: z.string(),
  message: z.string().default(''),
  alarm: text,
  monitor: text,
  priority: z.enum(PRIORITIES).optional().catch('high'),
  held: text,
}) as unknown as z.ZodType<Event>;

const pageSchema: z.ZodType<EventPage> = z.object({
  events: z.array(eventSchema),
  through: z.int().nonnegative(),
  last: z.int().nonnegative().optional(),
  previous: text,
});

/** A broker may limit the size of a reply. Then it takes fewer events, and at last one without its evidence. */
async function askWithinLimit(office: Office, gateway: string, request: ResendRequest): Promise<unknown> {
  try {
    return await office.ask(gateway, 'resend', request);
  } catch (error) {
    if (!(error instanceof Refusal && error.is('too-large')) || request.short) throw error;
    const { from, to } = request;
    const fewer = { to: from + Math.floor(Math.min(to - from, MOST_AFTER_REFUSAL * 4) / 4) };
    return askWithinLimit(office, gateway, { ...request, ...(to > from ? fewer : { short: true }) });
  }
}

/** The first page of a range of a gateway's stored events. */
export async function askEvents(office: Office, gateway: string, journal: string, range: Range): Promise<EventPage> {
  const [from, to] = range;
  const page = pageSchema.safeParse(await askWithinLimit(office, gateway, { journal, from, to })).data;
  if (!page) throw new OperationError(`${gateway} answered with something other than events.`);
  const through = Math.min(page.through, to);
  const asked = page.events.filter((event) => event.journal === journal && event.seq >= from && event.seq <= through);
  return { ...page, through, events: asked.map((event) => ({ ...event, gateway })) };
}

/** Asks one journal of one gateway. */
export type AskPage = (range: Range) => Promise<EventPage>;

export async function wholeRange(ask: AskPage, [from, to]: Range): Promise<Event[]> {
  const events: Event[] = [];
  for (let next = from; next <= to; ) {
    const page = await ask([next, to]);
    if (page.through < next) break;
    events.push(...page.events);
    next = page.through + 1;
  }
  return events;
}
