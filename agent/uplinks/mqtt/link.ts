import { type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import type { Log } from '../../../foundation/log.ts';
import { retryDelay } from '../back-off.ts';
import type { Meter } from '../meter.ts';
import { Trouble } from '../trouble.ts';
import type { Broker } from './broker.ts';
import { type Message, Session } from './session.ts';
import { addressOf } from './socket.ts';

/** A session shorter than this is part of the same outage, so a link that flaps is retried and logged as one. */
const STEADY_SESSION: Milliseconds = 30 * SECOND;

export interface LinkUser {
  /** Asked for at each attempt to connect. */
  will(): Message;
  opened(session: Session): void;
  lost(): void;
}

/** Keeps a session with a broker open, for as long as it takes. It knows nothing of what is published. */
export class Link {
  readonly #broker: Broker;
  readonly #user: LinkUser;
  readonly #log: Log;
  readonly #meter: Meter;
  readonly #trouble: Trouble;
  #session: Session;
  #openedAt: number | undefined;
  #outageSince = performance.now();
  #retry: NodeJS.Timeout | undefined;
  #stopping = false;

  constructor(broker: Broker, user: LinkUser, log: Log, meter: Meter) {
    this.#broker = broker;
    this.#user = user;
    this.#log = log;
    this.#meter = meter;
    this.#trouble = new Trouble(log);
    this.#session = this.#connect(true);
  }

  get connected(): boolean {
    return this.#openedAt !== undefined;
  }

  get problem(): string | undefined {
    return this.#trouble.current;
  }

  /** Ends the session politely if `farewell` says that it got through within `patience`, and abruptly otherwise. */
  async stop(farewell: () => Promise<boolean>, patience: Milliseconds): Promise<void> {
    this.#stopping = true;
    clearTimeout(this.#retry);
    if (this.connected) {
      const { promise: overdue, resolve } = Promise.withResolvers<void>();
      const timer = setTimeout(resolve, patience);
      await Promise.race([overdue, farewell().then((heard) => (heard ? this.#session.disconnect() : undefined))]);
      clearTimeout(timer);
    }
    this.#session.close();
    this.#openedAt = undefined;
  }

  #connect(isFirst: boolean): Session {
    return new Session(this.#broker, this.#user.will(), {
      opened: () => {
        this.#openedAt = performance.now();
        const news = `Connected to the broker at ${addressOf(this.#broker)}.`;
        if (isFirst) this.#log.info(news);
        else this.#trouble.recover(news);
        this.#user.opened(this.#session);
      },
      moved: (sent, received) => this.#meter.count(sent, received),
      ended: (cause) => this.#ended(cause),
    });
  }

  #ended(cause: string): void {
    const now = performance.now();
    if (now - (this.#openedAt ?? now) >= STEADY_SESSION) {
      this.#outageSince = now;
      this.#trouble.forget();
    }
    this.#openedAt = undefined;
    this.#user.lost();
    if (this.#stopping) return;
    this.#trouble.report(`No link to the broker at ${addressOf(this.#broker)}: ${cause}. Events wait in the journal.`);
    this.#retry = setTimeout(
      () => {
        this.#session = this.#connect(false);
      },
      retryDelay(now - this.#outageSince),
    );
  }
}
