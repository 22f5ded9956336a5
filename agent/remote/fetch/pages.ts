import { MINUTE, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { InputError } from '../../../foundation/errors.ts';
import type { Usage } from '../../uplinks/meter.ts';
import { type Page, pageRequestSchema } from './messages.ts';
import { Transfer } from './transfer.ts';

/** A transfer that nobody asks about gives way to another after the first, and is dropped after the second. */
const GIVES_WAY_AFTER: Milliseconds = 20 * SECOND;
const DROPPED_AFTER: Milliseconds = 10 * MINUTE;
/** Of a page's bytes on the wire, the share that is data, in base64. */
const DATA_SHARE = 3 / 4;

interface Current {
  readonly id: string;
  readonly transfer: Transfer;
  readonly timer: NodeJS.Timeout;
  /** By the steady clock. */
  keptUntil: number;
}

/** Serves `fleet fetch`, one transfer at a time. One that was dropped is packed again and goes on where it was. */
export class Pages {
  readonly #steady: () => number;
  #current: Current | undefined;

  constructor(steady = (): number => performance.now()) {
    this.#steady = steady;
  }

  /** `usage` is that of the uplink which the request came over. The last page of a day takes what is left of its budget. */
  async serve(fields: unknown, dataDir: string, usage?: Pick<Usage, 'today' | 'budget'>): Promise<Page> {
    const { data: request } = pageRequestSchema.safeParse(fields);
    if (!request) throw new InputError('The request for readings is malformed, or names too many points.');
    const left = (usage?.budget ?? Infinity) - (usage?.today ?? 0);
    const allowance = Math.floor(left * DATA_SHARE);
    if (allowance <= 0) return { state: 'budget' };

    if (this.#current?.transfer.wasInterrupted) this.stop();
    if (this.#current?.id !== request.transfer) {
      if (this.#current && this.#steady() < this.#current.keptUntil) return { state: 'busy' };
      this.stop();
      const timer = setTimeout(() => this.stop(), DROPPED_AFTER).unref();
      this.#current = { id: request.transfer, transfer: new Transfer(dataDir, request.query), timer, keptUntil: 0 };
    }
    const current = this.#current;
    current.timer.refresh();
    current.keptUntil = this.#steady() + GIVES_WAY_AFTER;
    let isOver = true;
    try {
      const page = await current.transfer.page({ ...request, bytes: Math.min(request.bytes, allowance) });
      isOver = page.state === 'last' || page.state === 'changed';
      return page;
    } finally {
      if (isOver) current.keptUntil = 0;
    }
  }

  stop(): void {
    clearTimeout(this.#current?.timer);
    this.#current?.transfer.stop();
    this.#current = undefined;
  }
}
