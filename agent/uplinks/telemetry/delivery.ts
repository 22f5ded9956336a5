import { setImmediate as nextTurn } from 'node:timers/promises';
import { MINUTE, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { messageOf } from '../../../foundation/errors.ts';
import type { Log } from '../../../foundation/log.ts';
import type { Channel } from '../channel.ts';
import type { Meter } from '../meter.ts';
import { Trouble } from '../trouble.ts';
import type { ReadingQueue, TelemetryHealth } from '../uplink.ts';
import type { Batch, BatchSource, Origin, Piece } from './batch.ts';
import type { TelemetrySettings } from './config.ts';
import { LARGEST, Pace, SMALLEST } from './pace.ts';
import { RawBatches } from './raw.ts';
import { SummaryBatches } from './summaries.ts';

const FIRST_RETRY: Milliseconds = SECOND / 2;
const LONGEST_RETRY: Milliseconds = 5 * MINUTE;
/** Where a broker denies by hanging up, each try costs the events their connection, so tries are rare. */
const RETRY_AFTER_HANG_UPS: Milliseconds = MINUTE;
const HELD = "Telemetry waits for the next UTC day, because today's budget is spent.";

export interface TelemetryParts {
  readonly readings: ReadingQueue;
  readonly origin: () => Origin;
  /** Resolves when no event is being sent. */
  readonly eventsSent: () => Promise<void>;
  readonly meter: Meter;
  readonly log: Log;
}

/** Moves stored readings through a channel, oldest first, one message at a time, in the gaps between events. */
export class TelemetryDelivery {
  readonly #parts: TelemetryParts;
  readonly #source: BatchSource;
  readonly #gatherFor: Milliseconds;
  readonly #trouble: Trouble;
  readonly #pace = new Pace();
  #channel: Channel<Piece['payload']> | undefined;
  /** Outlives a connection, so that what went unanswered is sent again. */
  #batch: Batch | undefined;
  #sending: Promise<void> | undefined;
  #pause: NodeJS.Timeout | undefined;
  #failures = 0;
  #hangUps = 0;

  constructor({ telemetry, batch }: TelemetrySettings, parts: TelemetryParts) {
    const { readings, origin, log } = parts;
    this.#parts = parts;
    this.#source =
      typeof telemetry === 'number'
        ? new SummaryBatches(readings, origin, telemetry)
        : new RawBatches(readings, origin);
    this.#gatherFor = batch;
    this.#trouble = new Trouble(log);
  }

  health(): TelemetryHealth {
    const { readings, meter } = this.#parts;
    const problem = meter.allowsTelemetry() ? this.#trouble.current : HELD;
    return { backlog: readings.newest() - readings.delivered(), problem };
  }

  /** Goes on through a new channel, or pauses when given none. */
  use(channel: Channel<Piece['payload']> | undefined): void {
    this.#channel = channel;
    this.#pace.restart();
    // Some brokers hang up after a refusal, so a new connection is no reason to try again sooner.
    if (channel && this.#failures === 0) this.#resume();
    else this.wake();
  }

  /** Call when more readings are stored. */
  wake(): void {
    // Gathering more than the largest message saves nothing, and would make the work come in bursts.
    if (this.#pause && this.#failures === 0 && this.#source.hasWaiting?.(LARGEST)) this.#endPause();
    if (!this.#channel || this.#sending || this.#pause) return;
    this.#sending = this.#drain()
      .catch((error) => this.#retryLater(`Telemetry cannot be read from the store: ${messageOf(error)}.`))
      .finally(() => {
        this.#sending = undefined;
      });
  }

  /** Sends no more, and waits for the answer to what has been sent, so that a clean stop causes no repeats. */
  async finish(): Promise<void> {
    this.use(undefined);
    await this.#sending;
    clearTimeout(this.#pause);
  }

  async #drain(): Promise<void> {
    const { readings, eventsSent, meter } = this.#parts;
    while (true) {
      // Polling gets its turn between steps, however long the backlog.
      await nextTurn();
      await eventsSent();
      if (!this.#channel || this.#pause || !meter.allowsTelemetry()) return;
      const { budget = Infinity, today } = meter.usage();
      const batch = this.#batch ?? this.#source.next(Math.min(this.#pace.bytes, Math.max(SMALLEST, budget - today)));
      if (batch === undefined) return;
      if (batch === 'unfinished') continue;
      this.#batch = batch;
      if (batch.pieces.length > 0) await this.#sendFirstPiece(batch, this.#channel);
      if (batch.pieces.length > 0) continue;
      this.#batch = undefined;
      readings.acknowledge(batch.through);
      if (batch.caughtUp) this.#rest(this.#gatherFor);
    }
  }

  async #sendFirstPiece({ pieces }: Batch, channel: Channel<Piece['payload']>): Promise<void> {
    const [piece] = pieces;
    const bytes = Buffer.byteLength(piece.payload);
    const fits = this.#pace.allows(bytes);
    const halves = fits ? undefined : piece.halves();
    if (halves) return void pieces.splice(0, 1, ...halves);

    const sentAt = performance.now();
    const outcome = await channel(piece.payload);
    if (outcome.kind === 'acknowledged') {
      pieces.shift();
      this.#pace.taken(bytes, performance.now() - sentAt);
      this.#failures = 0;
      this.#hangUps = 0;
      this.#trouble.recover('Telemetry is being accepted again.');
      this.#trouble.forget();
    } else if ((outcome.kind === 'too-large' && fits) || (outcome.kind === 'hung-up' && this.#pace.suspects(bytes))) {
      this.#pace.tooLarge(bytes);
    } else if ('reason' in outcome) {
      const advice = "Check the broker's permissions and limits.";
      this.#retryLater(`Telemetry is refused (${outcome.reason}) and waits in the store. ${advice}`);
    } else if (outcome.kind === 'hung-up' && ++this.#hangUps >= 2) {
      const problem = 'The broker hangs up on telemetry, which waits in the store. Check its permissions and limits.';
      this.#retryLater(problem, RETRY_AFTER_HANG_UPS);
    }
  }

  #retryLater(problem: string, least: Milliseconds = 0): void {
    this.#trouble.report(problem);
    this.#pace.restart();
    const ceiling = Math.min(LONGEST_RETRY, FIRST_RETRY * 2 ** this.#failures++);
    this.#rest(least + (ceiling * (1 + Math.random())) / 2);
  }

  #rest(span: Milliseconds): void {
    this.#pause = setTimeout(() => this.#resume(), span);
  }

  #endPause(): void {
    clearTimeout(this.#pause);
    this.#pause = undefined;
  }

  #resume(): void {
    this.#endPause();
    this.wake();
  }
}
