import { type Bytes, formatBytes } from '../../../foundation/byte-size.ts';
import { type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { messageOf } from '../../../foundation/errors.ts';
import { retryDelay } from '../back-off.ts';
import type { Meter } from '../meter.ts';
import type { Message, Session } from '../mqtt/session.ts';
import type { Trouble } from '../trouble.ts';
import type { ReadingQueue, UplinkParts } from '../uplink.ts';
import type { SparkplugConfig } from './config.ts';
import { Echo } from './echo.ts';
import { bdSeqMetric } from './node-metrics.ts';
import { NAMESPACE, type NodeAddress, Outbox, topicOf } from './outbox.ts';
import { asksForRebirth, Payload } from './payload.ts';
import { type HostNews, PrimaryHost } from './primary-host.ts';
import { Publisher } from './publisher.ts';

const LEAST_REBIRTH_GAP: Milliseconds = 5 * SECOND;
const LEAST_MESSAGE: Bytes = 250;

/** What lasts from one connection to the next. */
export interface EdgeNode {
  readonly config: SparkplugConfig;
  readonly address: NodeAddress;
  readonly parts: UplinkParts;
  readonly readings: ReadingQueue | undefined;
  readonly meter: Meter;
  readonly trouble: Trouble;
  /** Lowered when the broker says that it takes less. */
  maxBytes: Bytes;
  now(): number;
}

export function deathOf({ address, now }: EdgeNode, bdSeq: number): Message {
  return { topic: topicOf(address, 'NDEATH'), payload: new Payload([bdSeqMetric(bdSeq, now())]).finish(), qos: 1 };
}

/** The node during one connection: it decides when to be born, born again, and when to die. */
export class EdgeSession {
  readonly #node: EdgeNode;
  readonly #session: Session;
  readonly #bdSeq: number;
  readonly #echoedTopics = new Set<string>();
  #publisher: Publisher | undefined;
  #echo = new Echo();
  /** Something since the last birth did not pass the broker. */
  #failed = false;
  #unheardSince: number | undefined;
  #rebornAt = -Infinity;
  #rebirth: NodeJS.Timeout | undefined;
  #probe: NodeJS.Timeout | undefined;
  #answered = false;
  #ended = false;

  constructor(node: EdgeNode, session: Session, bdSeq: number) {
    this.#node = node;
    this.#session = session;
    this.#bdSeq = bdSeq;
  }

  /** Some brokers, such as Mosquitto 2.0.11, hang up on a QoS 0 message that they deny. */
  get birthUnanswered(): boolean {
    return this.#publisher !== undefined && !this.#answered && !this.#ended;
  }

  async start(): Promise<void> {
    const { address, config, trouble } = this.#node;
    const echoed = config.echo ? [topicOf(address, 'NBIRTH'), topicOf(address, 'NDATA')] : [];
    await Promise.all([
      this.#session.subscribe(topicOf(address, 'NCMD'), (command) => asksForRebirth(command) && this.#askRebirth()),
      ...echoed.map(async (topic) => {
        const outcome = await this.#session.subscribe(topic, (payload) => this.#hearEcho(payload));
        if (outcome.kind === 'acknowledged') this.#echoedTopics.add(topic);
      }),
    ]);
    if (this.#ended) return;
    if (config.primaryHost === undefined) return this.#birth();
    const host = new PrimaryHost();
    const topic = `${NAMESPACE}/STATE/${config.primaryHost}`;
    await this.#session.subscribe(topic, (state) => void this.#hearHost(host.hear(state)));
    await this.#session.roundTrip();
    if (!this.#publisher && !this.#ended)
      trouble.report(`The primary host has not said that it is online on ${topic}. Data waits on the gateway.`);
  }

  wake(): void {
    this.#publisher?.wake();
  }

  /** True if the broker took the death. */
  async signOff(): Promise<boolean> {
    this.#ended = true;
    await this.#publisher?.finish();
    return this.#die();
  }

  end(): void {
    this.#ended = true;
    this.#publisher?.end();
    clearTimeout(this.#rebirth);
    clearTimeout(this.#probe);
  }

  async #die(): Promise<boolean> {
    this.end();
    return (await this.#session.publish(deathOf(this.#node, this.#bdSeq))).kind === 'acknowledged';
  }

  async #hearHost(news: HostNews): Promise<void> {
    if (news === 'unreadable') this.#node.parts.log.debug('A STATE message is not Sparkplug 3.0 JSON, and is ignored.');
    if (news === 'online' && this.#publisher) this.#askRebirth();
    else if (news === 'online') this.#birth();
    else if (news === 'offline' && this.#publisher) {
      await this.#die();
      this.#session.abandon(`the primary host "${this.#node.config.primaryHost}" went offline`);
    }
  }

  /** Data stops at once, since the host could not use it. What was not confirmed follows the new birth. */
  #askRebirth(): void {
    if (!this.#publisher || this.#rebirth || this.#ended) return;
    this.#publisher.end();
    const wait = Math.max(0, this.#rebornAt + LEAST_REBIRTH_GAP - performance.now());
    this.#rebirth = setTimeout(() => {
      this.#rebirth = undefined;
      this.#rebornAt = performance.now();
      this.#birth();
    }, wait);
  }

  #birth(): void {
    if (this.#ended) return;
    const { address, config, parts, readings, meter, maxBytes, now } = this.#node;
    clearTimeout(this.#probe);
    this.#probe = undefined;
    this.#echo = new Echo();
    this.#failed = false;
    this.#publisher = new Publisher(
      {
        parts,
        readings,
        outbox: new Outbox(address, now, (topic, payload) => void this.#publish(topic, payload)),
        confirm: () => this.#confirm(),
        mayReport: () => meter.allowsTelemetry(),
        failed: (error) => this.#session.abandon(`stored data could not be sent (${messageOf(error)})`),
      },
      { interval: typeof config.telemetry === 'number' ? config.telemetry : 0, maxBytes },
    );
    this.#publisher.birth(this.#bdSeq);
  }

  async #publish(topic: string, payload: Buffer): Promise<void> {
    if (this.#echoedTopics.has(topic) && !this.#failed) this.#echo.expect(payload);
    const outcome = await this.#session.publish({ topic, payload, qos: 0 });
    if (!('reason' in outcome)) return;
    this.#failed = true;
    const node = this.#node;
    const isData = topic.split('/')[2].endsWith('DATA');
    if (outcome.kind === 'too-large' && isData && node.maxBytes > LEAST_MESSAGE) {
      if (!this.#rebirth) node.maxBytes = Math.min(node.maxBytes, payload.length) / 2;
      return this.#askRebirth();
    }
    const size = isData ? '' : ` of ${formatBytes(payload.length)}`;
    node.trouble.report(`A message${size} on ${topic} is refused (${outcome.reason}). Raise the broker's limit.`);
  }

  async #confirm(): Promise<boolean> {
    const { config, trouble, address } = this.#node;
    const echo = this.#echo;
    if ((await this.#session.roundTrip()).kind !== 'acknowledged') return false;
    this.#answered = true;
    if (this.#failed) return false;
    const heard = await echo.isComplete(Math.min(config.timeout, LEAST_REBIRTH_GAP));
    if (echo !== this.#echo || !this.#session.isOpen) return false;
    if (heard) {
      this.#unheardSince = undefined;
      trouble.recover('Sparkplug data is being delivered.');
      return true;
    }
    this.#failed = true;
    this.#unheardSince ??= performance.now();
    trouble.report(
      `The broker does not send the node's own messages back, so it may be dropping them. Data stays on the gateway. ` +
        `Let this login write and read ${topicOf(address, 'NBIRTH')} and ${topicOf(address, 'NDATA')}, and check ` +
        `"maxMessage". If it may only write them, set "echo: false".`,
    );
    this.#probeLater();
    return false;
  }

  #probeLater(): void {
    if (this.#ended) return;
    this.#probe = setTimeout(
      () => {
        this.#publisher?.probe();
        this.#probeLater();
      },
      retryDelay(performance.now() - (this.#unheardSince ?? 0)),
    );
  }

  #hearEcho(payload: Buffer): void {
    if (this.#probe) this.#askRebirth();
    else this.#echo.hear(payload);
  }
}
