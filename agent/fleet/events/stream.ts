import { z } from 'zod';
import type { Milliseconds } from '../../../foundation/duration.ts';
import type { Event } from '../../alarms/event.ts';
import type { Office } from '../office/office.ts';
import { gatewayOf, readPayload, type Site } from '../office/sites.ts';
import { positionSchema } from './journal-order.ts';
import { askEvents, eventSchema } from './pages.ts';
import { SiteStream } from './site-stream.ts';

const TICK: Milliseconds = 100;
const MOST_ASKS_AT_ONCE = 50;

/** How far each gateway's journals have been followed. Plain JSON; `{}` starts at the present. */
export const positionsSchema = z.record(z.string(), z.array(positionSchema));
export type Positions = z.infer<typeof positionsSchema>;

export interface EventStreamOptions {
  /** Updated in place, before `onEvent`. Save it whenever you like, and pass it again to resume. */
  readonly positions: Positions;
  /** The live map of `followSites`. */
  readonly sites: ReadonlyMap<string, Site>;
  /** Which gateways to follow. Default: all. */
  readonly includes?: (gateway: string) => boolean;
  /** `late` marks a recovered event that later ones did not wait for: its alarm may have cleared since. */
  readonly onEvent: (event: Event, late: boolean) => void;
  /** A sentence about a gap or a new journal, which starts with the gateway's id. Not yet fit for a terminal. */
  readonly onNotice?: (message: string, gateway: string) => void;
}

export interface EventStream {
  /** Passes on the events that were waiting behind a gap, and nothing after that. */
  stop(): void;
}

/** Follows the fleet's events: in order for each gateway, once each, with gaps asked for again. */
export async function followEvents(office: Office, options: EventStreamOptions): Promise<EventStream> {
  const { positions, sites, includes = () => true, onEvent, onNotice } = options;
  const streams = new Map<string, SiteStream>();
  const heard = new Map<string, Site>();
  let hasLooked = Object.keys(positions).length > 0;
  let isStopped = false;
  let asks = 0;

  const streamOf = (gateway: string): SiteStream | undefined => {
    if (gateway === '__proto__' || isStopped) return undefined;
    const isKnown = Object.hasOwn(positions, gateway);
    // A site that is left out is noted too, so that it does not pass for a new one once it is included.
    if (!isKnown) positions[gateway] = [];
    if (!streams.has(gateway) && includes(gateway)) {
      const stream = new SiteStream({
        positions: positions[gateway],
        isNew: hasLooked && !isKnown,
        now: () => performance.now(),
        ask: async (journal, range) => {
          asks++;
          const page = await askEvents(office, gateway, journal, range).finally(() => asks--);
          if (isStopped) throw new Error('Stopped.');
          return page;
        },
        onEvent,
        onNotice: (message) => isStopped || onNotice?.(`${gateway}: ${message}`, gateway),
      });
      streams.set(gateway, stream);
    }
    return streams.get(gateway);
  };
  const hear = (gateway: string): void => {
    const site = sites.get(gateway);
    if (!site || site === heard.get(gateway)) return;
    heard.set(gateway, site);
    streamOf(gateway)?.hear(site);
  };

  for (const gateway of sites.keys()) hear(gateway);
  hasLooked = true;
  await office.subscribe('picket/+/events', (payload, topic) => {
    const gateway = gatewayOf(topic);
    if (!includes(gateway) || payload.length === 0) return;
    const event = readPayload(eventSchema, payload);
    hear(gateway);
    if (event) streamOf(gateway)?.accept({ ...event, gateway });
    else onNotice?.(`${gateway}: skipped a message that is not an event.`, gateway);
  });
  office.onConnect(() => {
    for (const stream of streams.values()) stream.resume();
  });
  const timer = setInterval(() => {
    for (const gateway of sites.keys()) hear(gateway);
    for (const stream of streams.values()) stream.tick(office.isConnected && asks < MOST_ASKS_AT_ONCE);
  }, TICK).unref();

  return {
    stop: () => {
      clearInterval(timer);
      for (const stream of streams.values()) stream.release();
      isStopped = true;
    },
  };
}
