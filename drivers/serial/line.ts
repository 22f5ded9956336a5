import type { Milliseconds } from '../../foundation/duration.ts';
import { type Connect, Port, type PortListener } from '../ports/port.ts';
import { type Trace, traced } from '../ports/traced.ts';

/** Loading the serial library and opening a tty can outlast a short timeout. */
const OPENING_PATIENCE: Milliseconds = 3000;

/** A port that several devices hear, and on which they can wait. */
export class SerialLine {
  readonly listeners = new Set<PortListener>();
  /** When bytes last came, on the clock of `performance.now()`. */
  lastHeard = Number.NEGATIVE_INFINITY;
  readonly #port: Port;
  readonly #waiters = new Set<(isLost: boolean) => void>();

  constructor(connect: Connect, trace?: Trace) {
    this.#port = new Port(trace ? traced(connect, trace) : connect, {
      onBytes: (bytes) => {
        this.lastHeard = performance.now();
        for (const listener of this.listeners) listener.onBytes(bytes);
        for (const wake of this.#waiters) wake(false);
      },
      onLost: (reason) => {
        for (const listener of this.listeners) listener.onLost(reason);
        for (const wake of this.#waiters) wake(true);
      },
    });
  }

  get isOpen(): boolean {
    return this.#port.isOpen;
  }

  /** Why the port is not open. */
  get problem(): string {
    return this.#port.problem;
  }

  open(): Promise<boolean> {
    return this.#port.open(OPENING_PATIENCE);
  }

  write(bytes: Uint8Array): void {
    this.#port.write(bytes);
  }

  /** Ends when bytes make `isDone` true, the time is up, or the port is lost. */
  async wait(limit: Milliseconds, isDone: () => boolean = () => false): Promise<void> {
    if (limit <= 0 || !this.isOpen || isDone()) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const wake = (isLost: boolean): void => {
      if (isLost || isDone()) resolve();
    };
    // After a stall, bytes that came in time are read before the wait is given up.
    const timer = setTimeout(() => setImmediate(resolve), limit);
    this.#waiters.add(wake);
    await promise;
    this.#waiters.delete(wake);
    clearTimeout(timer);
  }

  close(): Promise<void> {
    return this.#port.close();
  }
}
