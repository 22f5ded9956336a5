import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { DAY, formatDuration, MINUTE, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { OperationError } from '../../../foundation/errors.ts';
import { type FetchQuery, MOST_PAGE_BYTES, type Page, pageSchema } from '../../remote/fetch/messages.ts';
import { Pace, SMALLEST } from '../../uplinks/telemetry/pace.ts';
import { Refusal } from '../office/ask.ts';
import type { Office } from '../office/office.ts';

export interface Pull {
  readonly gateway: string;
  readonly query: FetchQuery;
  /** How long to go on without a page. */
  readonly patience: Milliseconds;
  /** Told why pages have stopped, and what the lines themselves cannot show. */
  note(text: string): void;
}

/** The pages so far are of an export that the gateway can no longer continue. */
export class ReadingsChanged extends OperationError {}

const FIRST_PAUSE: Milliseconds = 250;
/** Each request costs the gateway's data plan something, so a long wait asks seldom. */
const LONGEST_PAUSE = {
  preparing: 5 * SECOND,
  busy: 15 * SECOND,
  lost: 15 * SECOND,
  limit: 6 * MINUTE,
  budget: 10 * MINUTE,
};
const OBSTACLES = {
  preparing: 'The gateway is still reading its store.',
  busy: 'The gateway is serving another fetch.',
  budget: "The uplink's budget is spent until the next UTC day.",
};

/** Pulls a packed export one page at a time, each sized to take about a second of the link. */
export async function* pullPages(office: Pick<Office, 'ask'>, pull: Pull): AsyncGenerator<Buffer> {
  const { gateway, query, patience, note } = pull;
  const position = { transfer: randomBytes(9).toString('base64url'), offset: 0, crc: 0 };
  const pace = new Pace();
  let hasAnswered = false;
  let stalled: { since: number; pause: Milliseconds; reason?: string } | undefined;

  async function waitFor(cause: keyof typeof LONGEST_PAUSE, reason: string): Promise<void> {
    stalled ??= { since: performance.now(), pause: FIRST_PAUSE };
    const least = cause === 'budget' ? DAY - (Date.now() % DAY) : 0;
    // A gateway that is at work is waited for, however long its export takes.
    if (cause === 'preparing') stalled.since = performance.now();
    else if (performance.now() - stalled.since + least > patience) {
      const advice =
        cause === 'budget' ? 'To wait for that, give --wait 1d.' : `--wait is ${formatDuration(patience)}.`;
      throw new OperationError(`${reason} ${advice} No file was written.`);
    }
    const isNews = reason !== stalled.reason && (cause !== 'preparing' || stalled.pause > LONGEST_PAUSE.preparing);
    if (isNews) {
      note(`${reason} Waiting.`);
      stalled.reason = reason;
    }
    await sleep(Math.min(stalled.pause, LONGEST_PAUSE[cause]));
    stalled.pause *= 2;
  }

  /** Throws what waiting or a smaller page cannot mend. */
  async function recoverFrom(error: unknown, bytes: number): Promise<void> {
    if (!(error instanceof OperationError)) throw error;
    const { message } = error;
    if (error instanceof Refusal) {
      if (error.is('limit')) return waitFor('limit', message);
      if (error.is('too-large') && bytes > SMALLEST) return pace.tooLarge(bytes);
      throw error;
    }
    if (!hasAnswered) throw error;
    // A broker that hangs up on a large reply looks just like a lost link.
    if (pace.suspects(bytes)) pace.tooLarge(bytes);
    pace.restart();
    await waitFor('lost', message);
  }

  async function nextPage(bytes: number): Promise<Page | undefined> {
    let reply: unknown;
    try {
      reply = await office.ask(gateway, 'fetch', { ...position, query, bytes });
    } catch (error) {
      await recoverFrom(error, bytes);
      return undefined;
    }
    hasAnswered = true;
    const { data: page } = pageSchema.safeParse(reply);
    if (!page) throw new OperationError(`Gateway "${gateway}" sent something that is not a page of readings.`);
    return page;
  }

  for (;;) {
    const asked = performance.now();
    const bytes = Math.min(Math.floor(pace.bytes), MOST_PAGE_BYTES);
    const page = await nextPage(bytes);
    if (!page) continue;
    if (page.state === 'changed') throw new ReadingsChanged('The stored readings changed during the transfer.');
    if (!('data' in page)) {
      await waitFor(page.state, OBSTACLES[page.state]);
      continue;
    }
    const data = Buffer.from(page.data, 'base64');
    // A short page waited for the gateway, and says nothing of the link.
    if (data.length === bytes) pace.taken(bytes, performance.now() - asked);
    stalled = undefined;
    position.offset += data.length;
    position.crc = crc32(data, position.crc);
    yield data;
    if (page.state === 'last') return page.notes?.forEach(note);
  }
}
