import type { Socket } from 'node:net';
import { MqttClient } from 'mqtt';
import type { Bytes } from '../../../foundation/byte-size.ts';
import { formatDuration, SECOND } from '../../../foundation/duration.ts';
import type { Outcome } from '../channel.ts';
import type { Broker } from './broker.ts';
import { blamesSize, causeOfDisconnect, causeOfError } from './causes.ts';
import { type Listener, Listeners } from './listeners.ts';
import { openSocket } from './socket.ts';

export interface Message {
  readonly topic: string;
  readonly payload: string | Buffer;
  /** 1 by default. */
  readonly qos?: 0 | 1;
  readonly retain?: boolean;
}

export interface SessionEvents {
  opened(): void;
  /** Bytes on the socket since the last call. */
  moved(sent: Bytes, received: Bytes): void;
  /** Called once, unless `close()` came first. `cause` ends a sentence about the broker. */
  ended(cause: string): void;
}

/** An MQTT 5 broker drops a larger message. From an older one, MQTT.js would gather up to 256 MB. */
const MOST_INCOMING: Bytes = 256 * 1024;

type Answer = (error?: Error | null) => void;

interface Request {
  readonly send: (answer: Answer) => void;
  readonly settle: (outcome: Outcome) => void;
}

/**
 * One connection to a broker, from the first packet to the last. Each has an MQTT.js client of its own, so that
 * the library's offline queue, resending and reconnecting never come into play. Requests go in the order of the calls.
 */
export class Session {
  /** It ended because the broker sent a message far above the limit. */
  wasFlooded = false;
  readonly #broker: Broker;
  readonly #events: SessionEvents;
  readonly #client: MqttClient;
  readonly #wire: Socket;
  /** Held back by the broker's Receive Maximum, which MQTT.js ignores. Senders keep this short. */
  readonly #waiting: Request[] = [];
  readonly #unanswered = new Set<Request>();
  /** Pings have no ids, so the keepalive's own stand in this line too. */
  readonly #pings: (Answer | undefined)[] = [];
  readonly #listeners = new Listeners();
  #receiveMaximum = 0;
  #counted = { sent: 0, received: 0 };
  #silence: NodeJS.Timeout | undefined;
  #ended = false;

  constructor(broker: Broker, will: Message | undefined, events: SessionEvents) {
    this.#broker = broker;
    this.#events = events;
    const { stream, wire } = openSocket(broker);
    const { mostIncoming = MOST_INCOMING } = broker;
    this.#wire = wire;
    this.#client = new MqttClient(() => stream, {
      protocolVersion: broker.protocol === '3.1.1' ? 4 : 5,
      clientId: broker.clientId,
      // MQTT.js sends no password without a user name.
      username: broker.username ?? (broker.password === undefined ? undefined : ''),
      password: broker.password,
      keepalive: Math.round(broker.keepalive / SECOND),
      will: will && { qos: 1, ...will },
      properties: { maximumPacketSize: mostIncoming },
      reconnectPeriod: 0,
      resubscribe: false,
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
    this.#client.on('packetsend', ({ cmd }) => cmd === 'pingreq' && this.#pings.push(undefined));
    let unparsed: Bytes = 0;
    stream.on('data', ({ length }) => {
      unparsed += length;
      if (unparsed <= 2 * mostIncoming) return;
      this.wasFlooded = true;
      this.abandon('it passed on an oversized message');
    });
    this.#client.on('packetreceive', ({ cmd }) => {
      unparsed = 0;
      this.#countBytes();
      if (cmd === 'pingresp') this.#pings.shift()?.();
    });
    this.#client.on('message', (topic, payload, { retain }) => {
      if (!this.#ended) this.#listeners.tell(payload, topic, retain);
    });
    this.#client.on('error', (error) => this.#fail(causeOfError(error), true));
    this.#client.on('disconnect', (packet) => this.#fail(causeOfDisconnect(packet.reasonCode ?? 0), true));
    this.#client.on('close', () => this.#fail('it closed the connection', true));
  }

  get hasEnded(): boolean {
    return this.#ended;
  }

  get isOpen(): boolean {
    return this.#client.connected && !this.#ended;
  }

  /** At QoS 0, `acknowledged` means only that the socket took it: follow it with `roundTrip()`. */
  publish({ topic, payload, qos = 1, retain = false }: Message): Promise<Outcome> {
    return this.#request((answer) => this.#client.publish(topic, payload, { qos, retain }, answer));
  }

  /**
   * Resolves with the broker's answer. Subscribing again replaces the listener, and brings retained messages again.
   * `second` is a narrower filter to send in the same packet.
   */
  subscribe(filter: string, listener: Listener, qos: 0 | 1 = 1, second?: string): Promise<Outcome> {
    this.#listeners.set(filter, listener);
    return this.#request((answer) => this.#client.subscribe(second ? [filter, second] : filter, { qos }, answer));
  }

  /** The listener hears nothing from this moment. */
  unsubscribe(filter: string): Promise<Outcome> {
    this.#listeners.delete(filter);
    return this.#request((answer) => this.#client.unsubscribe(filter, answer));
  }

  /** A ping. Once it is `acknowledged`, the broker has read everything that was sent before it. */
  roundTrip(): Promise<Outcome> {
    return this.#request((answer) => {
      this.#client.sendPing();
      this.#pings.splice(-1, 1, answer);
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

  /** Drops the connection and tells the owner, which connects again. The broker publishes the will. */
  abandon(cause: string): void {
    this.#fail(cause, false);
  }

  close(): void {
    if (this.#ended) return;
    this.#ended = true;
    clearTimeout(this.#silence);
    this.#countBytes();
    for (const { settle } of [...this.#unanswered, ...this.#waiting]) settle({ kind: 'interrupted' });
    this.#client.stream.destroy();
  }

  #request(send: Request['send']): Promise<Outcome> {
    if (this.#ended) return Promise.resolve({ kind: 'interrupted' });
    return new Promise((settle) => {
      this.#waiting.push({ send, settle });
      this.#sendWaiting();
    });
  }

  #sendWaiting(): void {
    while (!this.#ended && this.#unanswered.size < this.#receiveMaximum) {
      const request = this.#waiting.shift();
      if (!request) return;
      if (this.#unanswered.size === 0) this.#awaitAnswer();
      this.#unanswered.add(request);
      request.send((error) => this.#answered(request, error));
    }
  }

  #answered(request: Request, error: Error | null | undefined): void {
    // MQTT.js fails its callbacks when it drops a connection; the event that follows tells why.
    if (this.#ended || error?.message === 'Connection closed') return;
    this.#unanswered.delete(request);
    if (this.#unanswered.size > 0) this.#silence?.refresh();
    else clearTimeout(this.#silence);
    if (!error) request.settle({ kind: 'acknowledged' });
    else request.settle({ kind: blamesSize(error) ? 'too-large' : 'refused', reason: error.message });
    this.#sendWaiting();
  }

  /** A link that has gone silent gives no error for many minutes; a missing answer shows it at once. */
  #awaitAnswer(): void {
    const { timeout } = this.#broker;
    this.#silence = setTimeout(() => this.abandon(`it gave no answer in ${formatDuration(timeout)}`), timeout);
  }

  #countBytes(): void {
    const before = this.#counted;
    const received = Math.max(before.received, this.#wire.bytesRead);
    // Until the far end has answered, what was written may never have left.
    const sent = received > 0 ? Math.max(before.sent, this.#wire.bytesWritten) : 0;
    this.#counted = { sent, received };
    if (sent + received > before.sent + before.received)
      this.#events.moved(sent - before.sent, received - before.received);
  }

  #fail(cause: string, hungUp: boolean): void {
    if (this.#ended) return;
    const [oldest] = this.#unanswered;
    if (hungUp && this.#unanswered.size === 1) oldest.settle({ kind: 'hung-up' });
    this.close();
    this.#events.ended(cause);
  }
}
