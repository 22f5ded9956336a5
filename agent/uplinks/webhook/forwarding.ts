import type { Milliseconds } from '../../../foundation/duration.ts';
import { messageOf } from '../../../foundation/errors.ts';
import type { Log } from '../../../foundation/log.ts';
import type { Event } from '../../alarms/event.ts';
import { retryDelay } from '../back-off.ts';
import { Trouble } from '../trouble.ts';
import type { EventQueue, Uplink } from '../uplink.ts';
import { type Failure, OFFER_AGAIN_AFTER, type SetAside, WebhookDelivery } from './delivery.ts';
import { type Answer, post, type Receiver } from './sender.ts';

const STOP_PATIENCE: Milliseconds = 1500;
const MOST_LISTED = 5;

export interface ForwardingParts {
  readonly events: EventQueue;
  readonly wanted: (event: Event) => boolean;
  readonly body: (event: Event, position: number) => string;
  readonly setAside: SetAside | undefined;
  readonly saveSetAside: (setAside: SetAside) => void;
  /** A sentence on where to find the events that were refused. */
  readonly whereRefused: string;
  readonly onBytes?: (sent: number, received: number) => void;
  readonly log: Log;
}

/** Keeps posting a queue's events to a receiver, and retries for as long as it takes. */
export function startForwarding(config: Receiver, parts: ForwardingParts): Uplink {
  const { events, wanted, onBytes, whereRefused, log } = parts;
  const trouble = new Trouble(log);
  const abort = new AbortController();
  let connected = true;
  let stopped = false;
  let failingSince: number | undefined;
  let sending: Promise<void> | undefined;
  let wokenMeanwhile = false;
  let timer: NodeJS.Timeout | undefined;

  async function send(event: Event, position: number): Promise<Answer> {
    if (stopped) return { kind: 'busy', reason: 'Picket is stopping' };
    const message = { id: event.id, body: parts.body(event, position) };
    const answer = await post(config, message, { signal: abort.signal, onBytes });
    connected = answer.kind !== 'unreachable';
    if (answer.kind === 'accepted') {
      failingSince = undefined;
      trouble.recover('Events are being accepted again.');
      trouble.forget();
    }
    return answer;
  }

  let saved = parts.setAside;
  const onSetAside = (setAside: SetAside): void => {
    const total = ({ waiting, abandoned }: SetAside): number => waiting.length + abandoned;
    const problem = describeSetAside(setAside, whereRefused);
    if (problem && total(setAside) >= (saved ? total(saved) : 0)) log.warn(problem);
    if (!problem) log.info('The events that were refused have now been accepted.');
    saved = setAside;
    parts.saveSetAside(setAside);
  };
  const delivery = new WebhookDelivery({ events, wanted, send, onSetAside }, saved);

  function retryLater(problem: string, asked: Failure | undefined): void {
    trouble.report(problem);
    failingSince ??= performance.now();
    const askedWait = asked?.kind === 'busy' ? (asked.wait ?? 0) : 0;
    timer = setTimeout(start, Math.max(askedWait, retryDelay(performance.now() - failingSince)));
  }

  async function run(): Promise<void> {
    const result = await delivery.round().catch((error) => messageOf(error));
    sending = undefined;
    if (stopped) return;
    if (typeof result === 'string') retryLater(`Events cannot be read from the journal: ${result}.`, undefined);
    else if (result) retryLater(`Events wait in the journal for ${config.url.host}: ${result.reason}.`, result);
    else {
      failingSince = undefined;
      trouble.recover('No event is waiting any more.');
      if (wokenMeanwhile) start();
      else if (delivery.setAside.waiting.length > 0) timer = setTimeout(start, OFFER_AGAIN_AFTER);
    }
  }

  function start(): void {
    clearTimeout(timer);
    wokenMeanwhile = false;
    sending = run();
  }

  const unwatch = events.watch(() => {
    wokenMeanwhile = true;
    if (!sending && failingSince === undefined) start();
  });
  start();

  return {
    health: () => ({
      connected,
      problem: trouble.current ?? describeSetAside(delivery.setAside, whereRefused),
    }),
    async stop() {
      stopped = true;
      unwatch();
      clearTimeout(timer);
      const patience = setTimeout(() => abort.abort(), STOP_PATIENCE);
      await sending;
      clearTimeout(patience);
    },
  };
}

function describeSetAside({ waiting, abandoned }: SetAside, where: string): string | undefined {
  if (waiting.length + abandoned === 0) return undefined;
  const listed = waiting.slice(-MOST_LISTED).map((seq) => `#${seq}`);
  const retried =
    waiting.length > 0 ? ` ${waiting.length} will be offered again each hour (${listed.join(', ')}).` : '';
  const givenUp = abandoned > 0 ? ` ${abandoned} will not be sent.` : '';
  return `The receiver refused some events and took later ones.${retried}${givenUp} ${where}`;
}
