import { Turns } from '../../../drivers/serial/turns.ts';
import { formatDuration, MINUTE, type Milliseconds } from '../../../foundation/duration.ts';
import { OperationError } from '../../../foundation/errors.ts';
import type { BrokerOptions } from '../../cli/commands/fleet/broker-options.ts';
import type { Cancel } from '../../clock.ts';
import { retryDelay } from '../../uplinks/back-off.ts';
import type { Outcome } from '../../uplinks/channel.ts';
import type { Broker } from '../../uplinks/mqtt/broker.ts';
import type { Listener } from '../../uplinks/mqtt/listeners.ts';
import { type Message, Session } from '../../uplinks/mqtt/session.ts';
import { addressOf } from '../../uplinks/mqtt/socket.ts';
import { isWild } from '../../uplinks/mqtt/topic-filter.ts';
import { type AskOptions, ask } from './ask.ts';
import { brokerOf, inOfficeTerms } from './broker.ts';
import { type Snapshot, takeRetained } from './retained.ts';

export type { BrokerOptions, Listener };

export interface OfficeOptions extends BrokerOptions {
  /** For a service: a broker that is away at the start, or for long, is waited for. This hears each cause. */
  readonly onWaiting?: (problem: string) => void;
}

/** How long a call waits for a broker that has gone away. */
const PATIENCE: Milliseconds = MINUTE;
const MOST_ATTEMPTS = 4;
const CUT_SHORT =
  'it drops retained messages. Raise its queue limit (max_queued_messages in Mosquitto) above their number';

/** Connects, runs `work` and disconnects. */
export async function withOffice<Result>(
  options: OfficeOptions,
  work: (office: Office) => Promise<Result>,
): Promise<Result> {
  const office = new Office(options);
  try {
    await office.connected();
    return await work(office);
  } finally {
    office.close();
  }
}

/** The office's connection to the fleet's broker. It connects again, and subscribes again, until it is closed. */
export class Office {
  /** Host and port. */
  readonly address: string;
  readonly #broker: Broker;
  readonly #onWaiting: OfficeOptions['onWaiting'];
  readonly #filters = new Map<string, Set<Listener>>();
  readonly #onConnect = new Set<() => void>();
  readonly #onDisconnect = new Set<(problem: string) => void>();
  readonly #snapshots = new Turns();
  #session: Session;
  #next = Promise.withResolvers<void>();
  #isConnected = false;
  #lostAt: number | undefined;
  #retry: NodeJS.Timeout | undefined;

  constructor(options: OfficeOptions) {
    this.#broker = brokerOf(options);
    this.#onWaiting = options.onWaiting;
    this.address = addressOf(this.#broker);
    this.#session = this.#connect();
  }

  get isConnected(): boolean {
    return this.#isConnected;
  }

  /** Called after each reconnection, once the retained messages have arrived again. */
  onConnect(listener: () => void): Cancel {
    this.#onConnect.add(listener);
    return () => this.#onConnect.delete(listener);
  }

  /** Called once for each outage, with a sentence. */
  onDisconnect(listener: (problem: string) => void): Cancel {
    this.#onDisconnect.add(listener);
    return () => this.#onDisconnect.delete(listener);
  }

  /** Rejects if the first attempt fails or an outage lasts, unless `onWaiting` was given. */
  connected(): Promise<void> {
    return this.#next.promise;
  }

  /**
   * Resolves, with the way to unsubscribe, once the retained messages have arrived. A listener must bear repeats:
   * retained messages come again after a reconnection, and with each subscription that overlaps.
   */
  async subscribe(filter: string, listener: Listener, { awaitRetained = true } = {}): Promise<Cancel> {
    const listeners = this.#filters.get(filter) ?? new Set();
    this.#filters.set(filter, listeners.add(listener));
    const cancel = (): void => {
      if (!listeners.delete(listener) || listeners.size > 0) return;
      this.#filters.delete(filter);
      if (this.#session.isOpen) void this.#session.unsubscribe(filter);
    };
    try {
      await this.#insist(`a subscription to ${filter}`, () => this.#listen(filter, listeners, awaitRetained));
      return cancel;
    } catch (error) {
      cancel();
      throw error;
    }
  }

  /** Resolves once the broker has the message. With MQTT 3.1.1 a denial cannot be seen. */
  publish(message: Message): Promise<void> {
    return this.#insist(`a message to ${message.topic}`, () => this.attempt(message));
  }

  /** Publishes once, for a caller that does its own retrying. */
  async attempt(message: Message): Promise<Outcome> {
    return this.#session.isOpen ? this.#session.publish(message) : { kind: 'interrupted' };
  }

  /** The gateway's result, which is untrusted. Throws a `Refusal` or a `NoAnswer`, both OperationErrors. */
  ask<Result = unknown>(gateway: string, request: string, fields: object = {}, options?: AskOptions): Promise<Result> {
    return ask(this, gateway, { ...fields, request }, options) as Promise<Result>;
  }

  close(): void {
    clearTimeout(this.#retry);
    this.#session.close();
    this.#isConnected = false;
    this.#giveUp('The connection to the broker was closed.');
  }

  async #insist(subject: string, attempt: () => Promise<Snapshot>): Promise<void> {
    for (let hangUps = 0; hangUps < MOST_ATTEMPTS; ) {
      await this.connected();
      const outcome = await attempt();
      if (outcome.kind === 'acknowledged') return;
      if (outcome.kind === 'cut-short') throw new OperationError(`The broker cut short ${subject}: ${CUT_SHORT}.`);
      if ('reason' in outcome) {
        const setting = outcome.kind === 'refused' ? 'permissions' : 'limit on size';
        throw new OperationError(`The broker refused ${subject} (${outcome.reason}). Check its ${setting}.`);
      }
      if (!this.#onWaiting) hangUps++;
    }
    throw new OperationError(`The broker keeps hanging up on ${subject}. Check its permissions and limits.`);
  }

  #listen(filter: string, listeners: Set<Listener>, awaitRetained: boolean): Promise<Snapshot> {
    const tell: Listener = (payload, topic, retained) => {
      for (const listener of listeners) listener(payload, topic, retained);
    };
    const session = this.#session;
    if (!awaitRetained) return session.subscribe(filter, tell, 0);
    const take = (): Promise<Snapshot> => takeRetained(session, filter, tell);
    // The broker's queue for this client then holds one large set at a time.
    return isWild(filter) ? this.#snapshots.take(take) : take();
  }

  #connect(): Session {
    return new Session(this.#broker, undefined, {
      opened: () => void this.#opened(this.#session),
      moved() {},
      ended: (cause) => this.#ended(`No link to the broker at ${this.address}: ${inOfficeTerms(cause)}.`),
    });
  }

  async #opened(session: Session): Promise<void> {
    for (const [filter, listeners] of this.#filters) {
      const outcome = await this.#listen(filter, listeners, isWild(filter));
      if (outcome.kind === 'cut-short') session.abandon(CUT_SHORT);
      if ('reason' in outcome) session.abandon(`it refused a subscription to ${filter} (${outcome.reason})`);
    }
    if (!session.isOpen) return;
    this.#isConnected = true;
    this.#next.resolve();
    for (const listener of this.#onConnect) listener();
  }

  #ended(problem: string): void {
    const now = performance.now();
    const wasConnected = this.#isConnected;
    const isFirst = !wasConnected && this.#lostAt === undefined;
    if (wasConnected || this.#lostAt === undefined) this.#lostAt = now;
    const outage = now - this.#lostAt;
    this.#isConnected = false;
    if (wasConnected) this.#expectConnection();
    if (this.#onWaiting) this.#onWaiting(problem);
    else if (isFirst || outage > PATIENCE) {
      this.#giveUp(isFirst ? problem : `${problem} It has been away for ${formatDuration(Math.round(outage))}.`);
      this.#expectConnection();
    }
    this.#retry = setTimeout(
      () => {
        this.#session = this.#connect();
      },
      retryDelay(Math.min(outage, PATIENCE)),
    );
    if (wasConnected) for (const listener of this.#onDisconnect) listener(problem);
  }

  #expectConnection(): void {
    this.#next = Promise.withResolvers();
    // Nobody need be waiting.
    this.#next.promise.catch(() => {});
  }

  /** Fails the calls that wait for a connection, and any that follow. */
  #giveUp(problem: string): void {
    this.#next.promise.catch(() => {});
    this.#next.reject(new OperationError(problem));
    this.#expectConnection();
    this.#next.reject(new OperationError(problem));
  }
}
