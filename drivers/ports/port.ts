import type { Milliseconds } from '../../foundation/duration.ts';
import { messageOf } from '../../foundation/errors.ts';

export interface PortListener {
  /** The listener may keep the bytes. */
  onBytes(bytes: Buffer): void;
  /** The reason is a clause for an operator. */
  onLost(reason: string): void;
}

/** One open socket or tty. A failed write is reported as a loss, never thrown. */
export interface Connection {
  write(bytes: Uint8Array): void;
  close(): Promise<void>;
}

/** Opens a connection, or rejects in bounded time with a clause for an operator. */
export type Connect = (listener: PortListener, signal: AbortSignal) => Promise<Connection>;

const FIRST_BACK_OFF: Milliseconds = 100;
const LONGEST_BACK_OFF: Milliseconds = 5000;

/** A byte stream that opens on demand, and backs off while its attempts bring no bytes. */
export class Port {
  /** Why the port is not open. */
  problem = 'the connection is still being opened';
  readonly #connect: Connect;
  readonly #listener: PortListener;
  #attempt = new AbortController();
  #connection: Connection | undefined;
  #opening: Promise<void> | undefined;
  #closing: Promise<void> | undefined;
  #backOff: Milliseconds = 0;
  #nextAttempt = 0;

  constructor(connect: Connect, listener: PortListener) {
    this.#connect = connect;
    this.#listener = listener;
  }

  get isOpen(): boolean {
    return this.#connection !== undefined;
  }

  /** Tries to open, unless backing off. An attempt that outlasts `patience` goes on in the background. */
  async open(patience: Milliseconds): Promise<boolean> {
    if (this.isOpen) return true;
    if (!this.#opening && performance.now() < this.#nextAttempt) return false;
    this.#opening ??= this.#tryToOpen().finally(() => {
      this.#opening = undefined;
    });
    const patienceEnded = Promise.withResolvers<void>();
    const timer = setTimeout(patienceEnded.resolve, patience);
    await Promise.race([this.#opening, patienceEnded.promise]);
    clearTimeout(timer);
    return this.isOpen;
  }

  write(bytes: Uint8Array): void {
    this.#connection?.write(bytes);
  }

  /** Gives up the present connection; the next `open` makes a new one. */
  drop(reason: string): void {
    const connection = this.#connection;
    if (!connection) return;
    this.#connection = undefined;
    this.#fail(reason);
    this.#closing = connection.close();
    this.#listener.onLost(reason);
  }

  /** Closes for good. */
  async close(): Promise<void> {
    this.#nextAttempt = Number.POSITIVE_INFINITY;
    this.#attempt.abort();
    this.drop('the port is closed');
    await this.#opening;
    await this.#closing;
  }

  async #tryToOpen(): Promise<void> {
    this.#attempt = new AbortController();
    const { signal } = this.#attempt;
    const listener: PortListener = {
      onBytes: (bytes) => {
        if (signal.aborted) return;
        this.#backOff = 0;
        this.#listener.onBytes(bytes);
      },
      onLost: (reason) => {
        if (!signal.aborted) this.drop(reason);
      },
    };
    try {
      // A tty stays locked until its previous descriptor has closed.
      await this.#closing;
      signal.throwIfAborted();
      const connection = await this.#connect(listener, signal);
      if (signal.aborted) await connection.close();
      else this.#connection = connection;
    } catch (error) {
      this.#fail(messageOf(error));
    }
  }

  #fail(reason: string): void {
    this.problem = reason;
    this.#attempt.abort();
    this.#nextAttempt = Math.max(this.#nextAttempt, performance.now() + this.#backOff);
    this.#backOff = Math.min(LONGEST_BACK_OFF, Math.max(FIRST_BACK_OFF, 2 * this.#backOff));
  }
}
