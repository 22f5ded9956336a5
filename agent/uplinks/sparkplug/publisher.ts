import { setImmediate } from 'node:timers/promises';
import { type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import type { ReadingQueue, UplinkParts } from '../uplink.ts';
import { type DeviceSettings, Devices } from './devices.ts';
import { NodeMetrics, rebirthMetric, silenceOf } from './node-metrics.ts';
import type { Outbox } from './outbox.ts';
import { Payload } from './payload.ts';
import { ReadingFlow } from './reading-flow.ts';

/** The bytes that go between two round trips. They follow the link's speed, so an alarm never queues for long. */
const WINDOW = { least: 2000, most: 512_000 };
const SLOW_ROUND_TRIP: Milliseconds = 2 * SECOND;
const EVENTS_PER_TURN = 32;
/** Live readings share a round trip, which costs as much as several of them. */
const CONFIRM_EVERY: Milliseconds = 10 * SECOND;

export interface PublisherParts {
  readonly parts: UplinkParts;
  readonly readings: ReadingQueue | undefined;
  readonly outbox: Outbox;
  /** Resolves after a round trip: true if the broker has passed on all that was sent before. */
  confirm(): Promise<boolean>;
  /** Whether the day's budget leaves room for readings. */
  mayReport(): boolean;
  failed(error: unknown): void;
}

/** Everything from one birth of the node to the next: events, then live readings, then backlog. */
export class Publisher {
  readonly #with: PublisherParts;
  readonly #node: NodeMetrics;
  readonly #devices: Devices | undefined;
  readonly #flow: ReadingFlow | undefined;
  #sentEvent: number;
  #confirmedBytes = 0;
  #window = WINDOW.least;
  #confirmNow = true;
  #confirmLater: NodeJS.Timeout | undefined;
  /** Something was not confirmed, so nothing after it may move a cursor. */
  #doubted = false;
  #running: Promise<void> | undefined;
  #woken = false;
  #finishing = false;
  #ended = false;

  constructor(publisherParts: PublisherParts, settings: DeviceSettings) {
    const { parts, readings, outbox } = publisherParts;
    this.#with = publisherParts;
    this.#node = new NodeMetrics(parts, settings.maxBytes);
    this.#sentEvent = parts.events.delivered();
    if (!readings) return;
    this.#devices = new Devices(parts, outbox, settings);
    this.#devices.held = !publisherParts.mayReport();
    this.#flow = new ReadingFlow(readings, this.#devices, parts.clock);
  }

  birth(bdSeq: number): void {
    const { outbox } = this.#with;
    outbox.send('NBIRTH', new Payload(this.#node.birth(bdSeq, outbox.now())));
    this.#devices?.birth();
    this.wake();
  }

  /** Sends a message that changes nothing, to see whether it comes back. */
  probe(): void {
    const { outbox } = this.#with;
    if (!this.#ended) outbox.send('NDATA', new Payload([rebirthMetric(outbox.now())]));
  }

  /** Call when there may be more to send. */
  wake(): void {
    this.#woken = true;
    if (this.#ended || this.#finishing || this.#running) return;
    this.#running = this.#run()
      .catch((error) => this.#with.failed(error))
      .finally(() => {
        this.#running = undefined;
        if (this.#woken) this.wake();
      });
  }

  /** Sends no more, and moves no cursor again. */
  end(): void {
    this.#ended = true;
    clearTimeout(this.#confirmLater);
  }

  /** Ends after one last round trip, so that a clean stop causes no repeats. */
  async finish(): Promise<void> {
    this.wake();
    this.#finishing = true;
    await this.#running;
    if (!this.#ended) await this.#confirm();
    this.end();
  }

  async #run(): Promise<void> {
    this.#woken = false;
    const hasMore = this.#sendEvents() || this.#sendReadings();
    this.#woken ||= hasMore;
    if (hasMore || this.#confirmNow || this.#room <= 0) return this.#confirm();
    this.#confirmLater ??= setTimeout(() => {
      this.#confirmNow = true;
      this.wake();
    }, CONFIRM_EVERY);
  }

  get #room(): number {
    return this.#window - (this.#with.outbox.bytes - this.#confirmedBytes);
  }

  /** True if more may be waiting. */
  #sendEvents(): boolean {
    const entries = this.#with.parts.events.after(this.#sentEvent, EVENTS_PER_TURN);
    for (const entry of entries) {
      this.#with.outbox.send('NDATA', new Payload(this.#node.ofEvent(entry)));
      this.#sentEvent = entry.seq;
      this.#confirmNow = true;
      if (this.#room <= 0) return true;
    }
    return entries.length === EVENTS_PER_TURN;
  }

  /** True if more is waiting. */
  #sendReadings(): boolean {
    const flow = this.#flow;
    if (!flow) return false;
    const held = !this.#with.mayReport();
    flow.hold(held);
    const mayDrain = !held && !this.#doubted;
    const isSilent = (device: string): boolean => this.#node.stands(silenceOf(device));
    this.#devices?.followSilence(isSilent, mayDrain && flow.hasBacklog);
    if (held) return false;
    if (flow.sendLive(this.#room)) return true;
    if (!mayDrain || !flow.hasBacklog) return false;
    flow.sendBacklog(this.#room);
    return true;
  }

  async #confirm(): Promise<void> {
    const { outbox, parts, readings } = this.#with;
    const sent = { bytes: outbox.bytes, event: this.#sentEvent, frame: this.#flow?.sent ?? 0 };
    const wasFull = this.#room <= 0;
    this.#confirmNow = false;
    clearTimeout(this.#confirmLater);
    this.#confirmLater = undefined;
    const start = performance.now();
    const confirmed = await (sent.bytes > this.#confirmedBytes ? this.#with.confirm() : setImmediate(true));
    if (performance.now() - start > SLOW_ROUND_TRIP) this.#window = Math.max(WINDOW.least, this.#window / 2);
    else if (wasFull) this.#window = Math.min(WINDOW.most, this.#window * 1.5);
    this.#confirmedBytes = sent.bytes;
    this.#doubted ||= !confirmed;
    if (this.#doubted || this.#ended) return;
    if (sent.event > parts.events.delivered()) parts.events.acknowledge(sent.event);
    if (readings && sent.frame > readings.delivered()) readings.acknowledge(sent.frame);
  }
}
