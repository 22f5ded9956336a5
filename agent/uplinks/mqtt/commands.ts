import { DAY, HOUR, MINUTE } from '../../../foundation/duration.ts';
import type { Log } from '../../../foundation/log.ts';
import { Allowance } from '../../remote/allowance.ts';
import { Dispatcher } from '../../remote/dispatcher.ts';
import type { RequestHandlers } from '../../remote/requests.ts';
import { WaitingReleases } from '../../remote/waiting-releases.ts';
import { decode } from '../../updates/transport/messages.ts';
import { Reception } from '../../updates/transport/reception.ts';
import type { Outcome } from '../channel.ts';
import { Trouble } from '../trouble.ts';
import type { UpdateReceiver } from '../uplink.ts';
import { Reticence } from './reticence.ts';
import type { Session } from './session.ts';

export interface CommandParts {
  readonly name: string;
  /** Absent when updates are off. */
  readonly updates?: UpdateReceiver;
  readonly handlers: RequestHandlers;
  readonly topic: (leaf: string) => string;
  readonly eventsSent: () => Promise<void>;
  readonly log: Log;
}

/** Replies beyond these are dropped, so a flood of offers cannot queue up ahead of an event. */
const MOST_PENDING_REPLIES = 4;
/** What may arrive in a day, other than a signed release, and what each message costs beyond its payload. */
const INCOMING = { bytes: 10e6, overhead: 200 };

/** Listens for requests and releases on the uplink's own session, always behind the events. */
export class Commands {
  readonly #parts: CommandParts;
  readonly #dispatcher: Dispatcher;
  readonly #reception: Reception | undefined;
  readonly #waiting: WaitingReleases | undefined;
  readonly #trouble: Trouble;
  readonly #pending = new Set<Promise<unknown>>();
  readonly #incoming = new Allowance(INCOMING.bytes, DAY);
  readonly #reticence: Reticence;
  #session: Session | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(parts: CommandParts) {
    const { name, updates, handlers, eventsSent, log } = parts;
    this.#parts = parts;
    this.#trouble = new Trouble(log);
    // Without updates, the broker's permissions may well leave these topics out.
    this.#reticence = new Reticence(updates ? MINUTE : DAY);
    const reply = (payload: string): Promise<Outcome> => this.#reply(payload);
    this.#dispatcher = new Dispatcher({ uplink: name, handlers, turn: eventsSent, reply, log });
    if (!updates) return;
    this.#waiting = new WaitingReleases({ route: `waiting-${name}`, updates, eventsSent });
    this.#reception = new Reception(updates, `mqtt-${name}`, (payload) => {
      if (this.#pending.size >= MOST_PENDING_REPLIES) return;
      const sent = this.#reply(payload).then(() => void this.#pending.delete(sent));
      this.#pending.add(sent);
    });
  }

  /** Listens on a new session, or pauses when given none. */
  use(session: Session | undefined): void {
    if (this.#session?.wasFlooded) this.#reticence.standBack(HOUR);
    this.#session = session;
    clearTimeout(this.#timer);
    if (session) this.#timer = setTimeout(() => this.#listen(session), this.#reticence.wait).unref();
    else void this.#waiting?.pause();
  }

  /** Lets a verdict leave before the link closes. */
  async finish(): Promise<void> {
    clearTimeout(this.#timer);
    await Promise.all([this.#waiting?.pause(), this.#reception?.settled(), this.#dispatcher.settled()]);
    await Promise.all(this.#pending);
    this.#session = undefined;
  }

  async #listen(session: Session): Promise<void> {
    await this.#parts.eventsSent();
    if (!session.isOpen) return;
    const outcome = await session.subscribe(this.#parts.topic('commands'), (payload, _topic, retained) => {
      if (session === this.#session) this.#hear(payload, retained, session);
    });
    if ('reason' in outcome) this.#denied('commands', outcome.reason);
    if (!(this.#reception && 'reason' in outcome)) this.#reticence.learn(outcome);
  }

  #hear(payload: Buffer, retained: boolean, session: Session): void {
    const message = retained ? undefined : decode(payload);
    const isRelease = message && this.#reception?.hasAdmitted(message.transfer);
    if (!isRelease && !this.#incoming.take(payload.length + INCOMING.overhead)) this.#turnAway(session);
    else if (message) this.#reception?.receive(payload);
    else if (!this.#waiting?.receive(payload, session) && !retained) this.#dispatcher.receive(payload);
  }

  /** Ignoring a flood would not stop the site from paying for it. */
  #turnAway(session: Session): void {
    const topic = this.#parts.topic('commands');
    this.#trouble.report(`${topic} is flooded, and is left unread for 10 min at a time. Check who publishes to it.`);
    void session.unsubscribe(topic);
    this.#reticence.standBack(10 * MINUTE);
    this.use(session);
  }

  async #reply(payload: Buffer | string): Promise<Outcome> {
    await this.#parts.eventsSent();
    const outcome = await this.#session?.publish({ topic: this.#parts.topic('replies'), payload });
    if (outcome?.kind === 'refused') this.#denied('replies', outcome.reason);
    return outcome ?? { kind: 'interrupted' };
  }

  #denied(leaf: string, reason: string): void {
    const denial = `the broker denies ${this.#parts.topic(leaf)} (${reason})`;
    if (this.#reception) this.#trouble.report(`No release can arrive, because ${denial}. Check its permissions.`);
    else this.#parts.log.debug(`No request can be answered, because ${denial}.`);
  }
}
