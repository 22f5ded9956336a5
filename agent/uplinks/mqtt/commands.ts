import { HOUR, MINUTE } from '../../../foundation/duration.ts';
import type { Log } from '../../../foundation/log.ts';
import { Reception } from '../../updates/transport/reception.ts';
import { Trouble } from '../trouble.ts';
import type { UpdateReceiver } from '../uplink.ts';
import type { Session } from './session.ts';

export interface CommandParts {
  readonly name: string;
  readonly updates: UpdateReceiver;
  readonly topic: (leaf: string) => string;
  readonly eventsSent: () => Promise<void>;
  readonly log: Log;
}

/** Replies beyond these are dropped, so a flood of offers cannot queue up ahead of an event. */
const MOST_PENDING_REPLIES = 4;

/** Listens for releases on the uplink's own session, always behind the events. */
export class Commands {
  readonly #parts: CommandParts;
  readonly #reception: Reception;
  readonly #trouble: Trouble;
  readonly #pending = new Set<Promise<void>>();
  #session: Session | undefined;
  #deafUntil = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(parts: CommandParts) {
    this.#parts = parts;
    this.#trouble = new Trouble(parts.log);
    this.#reception = new Reception(parts.updates, `mqtt-${parts.name}`, (payload) => {
      if (this.#pending.size >= MOST_PENDING_REPLIES) return;
      const sent = this.#reply(payload).then(() => void this.#pending.delete(sent));
      this.#pending.add(sent);
    });
  }

  /** Listens on a new session, or pauses when given none. */
  use(session: Session | undefined): void {
    if (this.#session?.wasFlooded) this.#deafUntil = performance.now() + HOUR;
    this.#session = session;
    clearTimeout(this.#timer);
    const wait = Math.max(0, this.#deafUntil - performance.now());
    if (session) this.#timer = setTimeout(() => this.#listen(session), wait).unref();
  }

  /** Lets a verdict leave before the link closes. */
  async finish(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#reception.settled();
    await Promise.all(this.#pending);
    this.#session = undefined;
  }

  async #listen(session: Session): Promise<void> {
    await this.#parts.eventsSent();
    const outcome = await session.subscribe(this.#parts.topic('commands'), (payload, _topic, retained) => {
      if (!retained && session === this.#session) this.#reception.receive(payload);
    });
    if ('reason' in outcome) this.#denied('commands', outcome.reason);
    // Some brokers hang up on what they deny. The events then need the link to themselves.
    if (outcome.kind === 'hung-up') this.#deafUntil = performance.now() + MINUTE;
  }

  async #reply(payload: Buffer): Promise<void> {
    await this.#parts.eventsSent();
    const outcome = await this.#session?.publish({ topic: this.#parts.topic('replies'), payload });
    if (outcome && 'reason' in outcome) this.#denied('replies', outcome.reason);
  }

  #denied(leaf: string, reason: string): void {
    const topic = this.#parts.topic(leaf);
    this.#trouble.report(
      `No release can arrive, because the broker denies ${topic} (${reason}). Check its permissions.`,
    );
  }
}
