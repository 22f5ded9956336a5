import { MqttClient } from 'mqtt';
import { formatDuration, SECOND } from '../../../foundation/duration.ts';
import type { Outcome } from '../channel.ts';
import { blamesSize, causeOfDisconnect, causeOfError } from './causes.ts';
import type { Broker } from './config.ts';
import { openSocket } from './socket.ts';

export interface Message {
  readonly topic: string;
  readonly payload: string;
  readonly retain?: boolean;
}

export interface SessionEvents {
  opened(): void;
  /** Called once, unless `close()` came first. `cause` ends a sentence about the broker. */
  ended(cause: string): void;
}

interface Publication {
  readonly message: Message;
  readonly settle: (outcome: Outcome) => void;
}

/**
 * One connection to a broker, from the first packet to the last. Each has an MQTT.js client of its own, so that
 * the library's offline queue, resending and reconnecting never come into play.
 */
export class Session {
  readonly #broker: Broker;
  readonly #events: SessionEvents;
  readonly #client: MqttClient;
  /** Held back by the broker's Receive Maximum, which MQTT.js ignores. Senders keep this short. */
  readonly #waiting: Publication[] = [];
  readonly #unanswered = new Set<Publication>();
  #receiveMaximum = 0;
  #silence: NodeJS.Timeout | undefined;
  #ended = false;

  constructor(broker: Broker, will: Message, events: SessionEvents) {
    this.#broker = broker;
    this.#events = events;
    this.#client = new MqttClient(() => openSocket(broker), {
      protocolVersion: 5,
      clientId: broker.clientId,
      // MQTT.js sends no password without a user name.
      username: broker.username ?? (broker.password === undefined ? undefined : ''),
      password: broker.password,
      keepalive: Math.round(broker.keepalive / SECOND),
      will: { ...will, qos: 1 },
      reconnectPeriod: 0,
      // Our own timer comes first.
      connectTimeout: 2 * broker.timeout,
      // The cache is 65,536 buffers.
      writeCache: false,
      timerVariant: 'native',
    });
    this.#awaitAnswer();
    this.#client.on('connect', (connack) => {
      if (this.#ended) return;
      this.#receiveMaximum = connack.properties?.receiveMaximum ?? Infinity;
      clearTimeout(this.#silence);
      events.opened();
    });
    this.#client.on('error', (error) => this.#fail(causeOfError(error), true));
    this.#client.on('disconnect', (packet) => this.#fail(causeOfDisconnect(packet.reasonCode ?? 0), true));
    this.#client.on('close', () => this.#fail('it closed the connection', true));
  }

  get isOpen(): boolean {
    return this.#client.connected && !this.#ended;
  }

  /** Publishes at QoS 1, in the order of the calls. */
  publish(message: Message): Promise<Outcome> {
    if (this.#ended) return Promise.resolve({ kind: 'interrupted' });
    return new Promise((settle) => {
      this.#waiting.push({ message, settle });
      this.#sendWaiting();
    });
  }

  /** Says goodbye, so that the broker discards the will. Follow it with `close()`. */
  disconnect(): Promise<void> {
    if (this.#ended) return Promise.resolve();
    return new Promise((resolve) => {
      this.#client.once('close', resolve);
      this.#client.end();
    });
  }

  close(): void {
    if (this.#ended) return;
    this.#ended = true;
    clearTimeout(this.#silence);
    for (const { settle } of [...this.#unanswered, ...this.#waiting]) settle({ kind: 'interrupted' });
    this.#client.stream.destroy();
  }

  #sendWaiting(): void {
    while (!this.#ended && this.#unanswered.size < this.#receiveMaximum) {
      const publication = this.#waiting.shift();
      if (!publication) return;
      if (this.#unanswered.size === 0) this.#awaitAnswer();
      this.#unanswered.add(publication);
      const { topic, payload, retain = false } = publication.message;
      this.#client.publish(topic, payload, { qos: 1, retain }, (error) => this.#answered(publication, error));
    }
  }

  #answered(publication: Publication, error: Error | undefined): void {
    // MQTT.js fails its callbacks when it drops a connection; the event that follows tells why.
    if (this.#ended || error?.message === 'Connection closed') return;
    this.#unanswered.delete(publication);
    if (this.#unanswered.size > 0) this.#silence?.refresh();
    else clearTimeout(this.#silence);
    if (!error) publication.settle({ kind: 'acknowledged' });
    else publication.settle({ kind: blamesSize(error) ? 'too-large' : 'refused', reason: error.message });
    this.#sendWaiting();
  }

  /** A link that has gone silent gives no error for many minutes; a missing answer shows it at once. */
  #awaitAnswer(): void {
    const { timeout } = this.#broker;
    this.#silence = setTimeout(() => this.#fail(`it gave no answer in ${formatDuration(timeout)}`, false), timeout);
  }

  #fail(cause: string, hungUp: boolean): void {
    if (this.#ended) return;
    const [oldest] = this.#unanswered;
    if (hungUp && this.#unanswered.size === 1) oldest.settle({ kind: 'hung-up' });
    this.close();
    this.#events.ended(cause);
  }
}
