import type { Milliseconds } from '../../../foundation/duration.ts';

/**
 * A broker drops a QoS 0 message that it does not permit, and says nothing. So the node subscribes to its own
 * birth and events: what comes back was passed on.
 */
export class Echo {
  readonly #awaited = new Set<string>();
  #whenAllHeard: (() => void) | undefined;

  expect(payload: Buffer): void {
    this.#awaited.add(payload.toString('latin1'));
  }

  hear(payload: Buffer): void {
    this.#awaited.delete(payload.toString('latin1'));
    if (this.#awaited.size === 0) this.#whenAllHeard?.();
  }

  /** Whether everything comes back in time. */
  async isComplete(patience: Milliseconds): Promise<boolean> {
    if (this.#awaited.size === 0) return true;
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, patience).unref();
    this.#whenAllHeard = resolve;
    await promise;
    clearTimeout(timer);
    return this.#awaited.size === 0;
  }
}
