import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bytes } from '../../foundation/byte-size.ts';
import { DAY, HOUR, type Milliseconds } from '../../foundation/duration.ts';
import { InputError, messageOf, OperationError } from '../../foundation/errors.ts';
import type { Log } from '../../foundation/log.ts';
import type { Outcome } from '../uplinks/channel.ts';
import { Allowance } from './allowance.ts';
import { parseObject, type RefusalCode, type RequestHandlers } from './requests.ts';

export interface DispatcherParts {
  readonly uplink: string;
  readonly handlers: RequestHandlers;
  /** Resolves when the events have gone. */
  readonly turn: () => Promise<void>;
  readonly reply: (payload: string) => Promise<Outcome>;
  readonly log: Log;
}

const MOST_REQUEST: Bytes = 16_384;
const MOST_REPLY: Bytes = 250_000;
const MOST_ID_LENGTH = 64;
/** The replies to each kind of request in a day. */
const DAILY_BYTES: Readonly<Record<string, Bytes>> = { fetch: 100e6, resend: 20e6 };
const USUAL_DAILY_BYTES: Bytes = 2e6;
/** What a reply costs on the link beyond its payload. */
const OVERHEAD: Bytes = 400;
const MOST_QUEUED = 8;
/** Handlers share the thread with polling. */
const REST: Milliseconds = 5;
const REMEMBERED = { replies: 32, length: 4096 };

/** The requests of one kind, signed or not. Lanes share nothing, so reads and junk cannot keep a signed order out. */
interface Lane {
  readonly bytes: Allowance;
  readonly excuses: Allowance;
  readonly queued: Set<string>;
  last: Promise<void>;
}

/** Answers the office's requests, one of a kind at a time. */
export class Dispatcher {
  readonly #parts: DispatcherParts;
  readonly #lanes = new Map<string, Lane>();
  /** By the request's hash, so that a repeat is answered alike and not carried out again. */
  readonly #answered = new Map<string, string>();
  readonly #warnings = new Allowance(10, HOUR);
  #sorting = Promise.resolve();

  constructor(parts: DispatcherParts) {
    this.#parts = parts;
  }

  /** Takes anything that arrives. What is no request gets no answer. */
  receive(payload: Buffer): void {
    const { id, request, ...fields } = (payload.length <= MOST_REQUEST && parseObject(payload)) || {};
    if (typeof request !== 'string' || typeof id !== 'string' || id.length > MOST_ID_LENGTH) return;
    const kind = Object.hasOwn(this.#parts.handlers, request) ? request : '';
    const key = hash('sha256', payload, 'base64');
    const isSigned = this.#parts.handlers[kind]?.isSigned;
    if (!isSigned) this.#enqueue(this.#lane(kind), key, id, kind, fields);
    else
      this.#sorting = this.#sorting.then(async () => {
        const name = (await isSigned(fields).catch(() => false)) ? `signed ${kind}` : kind;
        this.#enqueue(this.#lane(name), key, id, kind, fields);
      });
  }

  #enqueue(lane: Lane, key: string, id: string, kind: string, fields: object): void {
    if (lane.queued.has(key) || lane.queued.size >= MOST_QUEUED) return;
    lane.queued.add(key);
    lane.last = lane.last.then(async () => {
      await this.#parts.turn();
      if (!lane.bytes.isSpent) await this.#send(lane, id, await this.#answer(key, id, kind, fields));
      else if (lane.excuses.take())
        await this.#excuse(id, 'limit', 'It has had too many such requests. Try again later.');
      lane.queued.delete(key);
      await sleep(REST);
    });
  }

  /** Resolves once what has arrived so far is answered. */
  async settled(): Promise<void> {
    await this.#sorting;
    await Promise.all([...this.#lanes.values()].map(({ last }) => last));
  }

  #lane(kind: string): Lane {
    const lane = this.#lanes.get(kind) ?? {
      bytes: new Allowance(DAILY_BYTES[kind] ?? USUAL_DAILY_BYTES, DAY),
      excuses: new Allowance(10, HOUR),
      queued: new Set(),
      last: Promise.resolve(),
    };
    this.#lanes.set(kind, lane);
    return lane;
  }

  async #answer(key: string, id: string, kind: string, fields: object): Promise<string> {
    const known = this.#answered.get(key);
    if (known) return known;
    const reply = await this.#carryOut(kind, fields)
      .then((result) => JSON.stringify({ id, result: result ?? null }))
      .catch((error) => JSON.stringify({ id, error: this.#explain(kind, error) }));
    // The long replies are to reads, which can be done again.
    if (reply.length <= REMEMBERED.length) this.#answered.set(key, reply);
    const [oldest] = this.#answered.keys();
    if (this.#answered.size > REMEMBERED.replies) this.#answered.delete(oldest);
    return reply;
  }

  async #carryOut(kind: string, fields: object): Promise<unknown> {
    const { handlers, uplink } = this.#parts;
    if (!kind) throw new InputError('Its version does not know this request. Send it a newer release.');
    return handlers[kind](fields, { uplink });
  }

  /** The words of an unforeseen error might quote anything, so they stay at the site. */
  #explain(kind: string, error: unknown): string {
    if (error instanceof InputError || error instanceof OperationError) return error.message.slice(0, 2000);
    if (this.#warnings.take()) this.#parts.log.warn(`A "${kind}" request failed: ${messageOf(error)}`);
    return "The request failed. The gateway's log says why.";
  }

  async #send(lane: Lane, id: string, reply: string): Promise<void> {
    const bytes = Buffer.byteLength(reply);
    lane.bytes.spend(Math.min(bytes, MOST_REPLY) + OVERHEAD);
    if (bytes <= MOST_REPLY && (await this.#parts.reply(reply)).kind !== 'too-large') return;
    await this.#excuse(id, 'too-large', `The reply of ${bytes} bytes is too large to send.`);
  }

  #excuse(id: string, code: RefusalCode, error: string): Promise<Outcome> {
    return this.#parts.reply(JSON.stringify({ id, error, code }));
  }
}
