import { messageOf } from '../../foundation/errors.ts';
import type { Log } from '../../foundation/log.ts';
import type { Event } from '../alarms/event.ts';
import { retryDelay } from './back-off.ts';
import type { Channel, Outcome } from './channel.ts';
import { SizeLimit } from './size-limit.ts';
import { Trouble } from './trouble.ts';
import type { EventQueue, JournalEntry } from './uplink.ts';

/** The most events that are sent and not yet acknowledged. */
export const WINDOW = 32;
const SHORTENED_MESSAGE_LENGTH = 200;

interface Sent {
  readonly entry: JournalEntry;
  readonly payload: string;
  readonly outcome: Promise<Outcome>;
}

/** Moves the journal's events through a channel, in order. It knows nothing of the protocol underneath. */
export class EventDelivery {
  readonly #events: EventQueue;
  readonly #log: Log;
  readonly #trouble: Trouble;
  readonly #sizeLimit = new SizeLimit();
  #channel: Channel | undefined;
  #sending: Promise<void> | undefined;
  /** The first event of each try goes alone: a retry then costs one message, and a failure points at that message. */
  #window = 1;
  #wokenMeanwhile = false;
  #failingSince: number | undefined;
  #retry: NodeJS.Timeout | undefined;

  constructor(events: EventQueue, log: Log) {
    this.#events = events;
    this.#log = log;
    this.#trouble = new Trouble(log);
  }

  get problem(): string | undefined {
    return this.#trouble.current;
  }

  /** Starts again from the cursor on a new channel, or pauses when given none. */
  use(channel: Channel | undefined): void {
    clearTimeout(this.#retry);
    this.#retry = undefined;
    this.#channel = channel;
    this.#window = 1;
    this.wake();
  }

  /** Call when the journal has grown. */
  wake(): void {
    const channel = this.#channel;
    this.#wokenMeanwhile = this.#sending !== undefined;
    if (!channel || this.#sending || this.#retry) return;
    this.#sending = this.#drain(channel);
  }

  /** Resolves when nothing is being sent: all is delivered, or the rest must wait for a retry or a link. */
  async sent(): Promise<void> {
    while (this.#sending) await this.#sending;
  }

  /** Sends no more, and waits for the answers to what has been sent, so that a clean stop causes no repeats. */
  async finish(): Promise<void> {
    this.use(undefined);
    await this.#sending;
  }

  async #drain(channel: Channel): Promise<void> {
    const unanswered: Sent[] = [];
    const emptied = await this.#sendBacklog(channel, unanswered).catch((error) => {
      this.#trouble.report(`Events cannot be read from the journal: ${messageOf(error)}.`);
      return false;
    });
    // What followed a failed event is sent again after it, so these answers only free the window.
    await Promise.all(unanswered.map((sent) => sent.outcome));
    this.#sending = undefined;
    if (!emptied && this.#channel === channel) this.#retryLater();
    else if (this.#wokenMeanwhile) this.wake();
  }

  #retryLater(): void {
    this.#failingSince ??= performance.now();
    this.#retry = setTimeout(() => this.use(this.#channel), retryDelay(performance.now() - this.#failingSince));
  }

  /** True once nothing is left to send, false at the first event that was not acknowledged. */
  async #sendBacklog(channel: Channel, unanswered: Sent[]): Promise<boolean> {
    let lastSent = this.#events.delivered();
    while (true) {
      // Refilling half a window at a time spares a query for each event.
      const hasRoom = this.#channel === channel && unanswered.length <= this.#window / 2;
      const entries = hasRoom ? this.#events.after(lastSent, this.#window - unanswered.length) : [];
      for (const entry of entries) {
        const payload = this.#sizeLimit.allows(entry.body) ? entry.body : shorten(entry.body);
        unanswered.push({ entry, payload, outcome: channel(payload) });
        lastSent = entry.seq;
      }
      const oldest = unanswered.shift();
      if (!oldest) return true;
      if (!this.#settle(oldest, await oldest.outcome)) return false;
      if (this.#channel === channel) this.#window = WINDOW;
    }
  }

  #settle({ entry, payload }: Sent, outcome: Outcome): boolean {
    this.#sizeLimit.learn(payload, outcome);
    if (outcome.kind === 'acknowledged') {
      this.#events.acknowledge(entry.seq);
      this.#failingSince = undefined;
      this.#trouble.recover('Events are being accepted again.');
      this.#trouble.forget();
      if (payload !== entry.body) this.#log.warn(`Event ${entry.seq} was too large, and went without its evidence.`);
      return true;
    }
    if (outcome.kind === 'refused' || (outcome.kind === 'too-large' && payload !== entry.body)) {
      this.#trouble.report(
        `Events are refused (${outcome.reason}) and wait in the journal. Check the receiver's permissions and limits.`,
      );
    }
    return false;
  }
}

/** The event without its evidence. It keeps its `id` and `seq`, so the receiver sees no gap. */
export function shorten(body: string): string {
  const { evidence: _, ...event }: Event = JSON.parse(body);
  return JSON.stringify({ ...event, message: event.message.slice(0, SHORTENED_MESSAGE_LENGTH), shortened: true });
}
