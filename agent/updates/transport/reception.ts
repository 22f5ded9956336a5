import type { Bytes } from '../../../foundation/byte-size.ts';
import { HOUR, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { InputError, messageOf } from '../../../foundation/errors.ts';
import type { UpdateReceiver } from '../../uplinks/uplink.ts';
import { groundOf } from '../refusal.ts';
import { MOST_HEAD_BYTES } from '../release-head.ts';
import { stageRelease } from '../staging.ts';
import { decode, encode, MOST_CHUNK_BYTES, type TransferMessage } from './messages.ts';
import { admitOffer, Inbox, type PartialRelease } from './partial-release.ts';

/** A chunk costs about 230 bytes more under TLS. This keeps that near 2%. */
const LEAST_CHUNK_BYTES: Bytes = 10 * 1024;
/** An event's acknowledgement may queue behind one chunk, so a chunk should hold the link about this long. */
const CHUNK_TIME: Milliseconds = 2 * SECOND;
/** A transfer that has been still for this long gives way to another. */
const RIGHT_OF_WAY: Milliseconds = 15 * SECOND;
/** Anyone who may publish can cause a refusal, and must not fill the journal with them. */
const MOST_REPORTS_AN_HOUR = 10;
const MOST_TOKEN_BYTES = 16;

interface Transfer {
  readonly id: string;
  readonly size: Bytes;
  token: string;
  /** Held in memory until it is admitted. */
  head: Buffer;
  partial?: PartialRelease;
  movedAt: number;
}

/** How a sender's run ended, for when it did not hear. */
interface Verdict {
  readonly token: string;
  readonly kind: 'staged' | 'refused';
  readonly text: string;
  readonly ground?: number;
}

/** The gateway's end of a transfer. It only ever answers, one chunk at a time; the sender does the retrying. */
export class Reception {
  readonly #receiver: UpdateReceiver;
  readonly #reply: (payload: Buffer) => void;
  readonly #inbox: Inbox<Verdict>;
  /** Kept apart, so that an unsigned offer cannot displace a signed release. */
  #candidate: Transfer | undefined;
  #admitted: Transfer | undefined;
  #staging: Promise<void> | undefined;
  #verdict: Verdict | undefined;
  #chunkBytes = LEAST_CHUNK_BYTES;
  #reportedAt: number[] = [];

  constructor(receiver: UpdateReceiver, route: string, reply: (payload: Buffer) => void) {
    this.#receiver = receiver;
    this.#reply = reply;
    this.#inbox = new Inbox(receiver.site, route);
    this.#verdict = this.#inbox.readNote();
  }

  /** Takes anything that arrives on the topic. */
  receive(payload: Buffer): void {
    const message = decode(payload);
    if (message?.kind !== 'offer' && message?.kind !== 'chunk') return;
    if (this.#staging) {
      if (message.kind === 'offer') this.#reply(encode('busy', message.transfer, 0, ''));
      return;
    }
    const known = [this.#admitted, this.#candidate].find((one) => one?.id === message.transfer);
    const transfer = message.kind === 'offer' ? this.#offered(message, known) : known;
    if (!transfer) return;
    try {
      if (message.kind === 'chunk' && !this.#take(transfer, message)) return;
      if (transfer.partial || this.#admit(transfer)) this.#advance(transfer);
    } catch (error) {
      this.#conclude(transfer, 'refused', messageOf(error), groundOf(error));
    }
  }

  /** Whether this transfer is of the signed release that is being taken. */
  hasAdmitted(transfer: string): boolean {
    return transfer === this.#admitted?.id;
  }

  /** Resolves once a release that is being staged has its verdict. */
  async settled(): Promise<void> {
    await this.#staging;
  }

  #offered({ transfer: id, number: size, body }: TransferMessage, known?: Transfer): Transfer | undefined {
    const token = id + body.toString('hex', 0, MOST_TOKEN_BYTES);
    if (token === this.#verdict?.token) return void this.#answer(id, this.#verdict);
    if (known) return known.size === size ? Object.assign(known, { token }) : undefined;
    if (this.#isTaken()) return void this.#reply(encode('busy', id, 0, ''));
    this.#candidate = { id, size, token, head: Buffer.alloc(0), movedAt: performance.now() };
    return this.#candidate;
  }

  #isTaken(): boolean {
    return performance.now() - (this.#admitted?.movedAt ?? -Infinity) < RIGHT_OF_WAY;
  }

  /** False for a repeat or a stray, which gets no answer, lest each copy bring another. */
  #take(transfer: Transfer, { number: offset, body }: TransferMessage): boolean {
    if (offset !== (transfer.partial ?? transfer.head).length || body.length === 0) return false;
    if (transfer.partial) transfer.partial.add(offset, body);
    else transfer.head = Buffer.concat([transfer.head, body], Math.min(offset + body.length, MOST_HEAD_BYTES));
    const now = performance.now();
    const fitting = Math.floor((body.length * CHUNK_TIME) / (now - transfer.movedAt));
    this.#chunkBytes = Math.max(LEAST_CHUNK_BYTES, Math.min(fitting, 2 * this.#chunkBytes, MOST_CHUNK_BYTES));
    transfer.movedAt = now;
    return true;
  }

  /** Asks for more of the head, or admits the release. */
  #admit(transfer: Transfer): boolean {
    const { id, size } = transfer;
    if (transfer.head.length === 0) transfer.head = this.#inbox.headOf(id, size) ?? transfer.head;
    const missing = Math.min(size, MOST_HEAD_BYTES) - transfer.head.length;
    if (missing > 0) {
      this.#want(id, transfer.head.length, missing);
      return false;
    }
    try {
      admitOffer(transfer.head, size, this.#receiver.site);
    } catch (error) {
      this.#inbox.remove(id);
      throw error;
    }
    this.#admitted = this.#candidate = undefined;
    transfer.partial = this.#inbox.open(id, transfer.head, size);
    this.#admitted = transfer;
    return true;
  }

  #advance(transfer: Transfer): void {
    const partial = transfer.partial as PartialRelease;
    if (!partial.isComplete) this.#want(transfer.id, partial.length, partial.size - partial.length);
    else this.#staging = this.#stage(transfer, partial);
  }

  async #stage(transfer: Transfer, partial: PartialRelease): Promise<void> {
    try {
      const { version } = await stageRelease(partial.path, this.#receiver.site).catch((error) => {
        // A lack of room is no fault of the file, which is kept for the next offer.
        if (error instanceof InputError) partial.discard();
        throw error;
      });
      partial.discard();
      this.#conclude(transfer, 'staged', version);
    } catch (error) {
      this.#conclude(transfer, 'refused', messageOf(error), groundOf(error));
    }
  }

  #want(id: string, offset: Bytes, missing: Bytes): void {
    this.#reply(encode('want', id, offset, String(Math.min(missing, this.#chunkBytes))));
  }

  #conclude(transfer: Transfer, kind: Verdict['kind'], text: string, ground?: number): void {
    if (transfer === this.#admitted) this.#admitted = undefined;
    if (transfer === this.#candidate) this.#candidate = undefined;
    this.#staging = undefined;
    this.#verdict = { token: transfer.token, kind, text, ground };
    this.#answer(transfer.id, this.#verdict);
    if (kind === 'refused') this.#reportRefusal(text);
    else {
      try {
        // The trial restarts the agent, perhaps before the reply has left.
        this.#inbox.writeNote(this.#verdict);
      } catch {
        // Then a sender that missed the reply hears that the gateway has this version already.
      }
    }
  }

  #answer(id: string, { kind, text, ground = 0 }: Verdict): void {
    this.#reply(encode(kind, id, ground, text));
  }

  #reportRefusal(reason: string): void {
    const now = performance.now();
    this.#reportedAt = this.#reportedAt.filter((time) => now - time < HOUR);
    if (this.#reportedAt.length >= MOST_REPORTS_AN_HOUR) return;
    this.#reportedAt.push(now);
    this.#receiver.report('update.refused', `A release sent over MQTT was refused. ${reason}`);
  }
}
