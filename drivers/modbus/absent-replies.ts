import type { Milliseconds } from '../../foundation/duration.ts';
import type { Failure } from './request.ts';

/** A sound frame from the unit, noise that may have been its reply, the loss of the link, or none of them in time. */
export type Sign = Buffer | 'noise' | Failure | 'silent';

interface Listener {
  readonly unitId: number;
  readonly heedsNoise: boolean;
  readonly end: (sign: Sign) => void;
}

/** Listens out the timeouts of requests that gave the bus to others. */
export class AbsentReplies {
  readonly #listeners = new Set<Listener>();

  listen(unitId: number, time: Milliseconds, heedsNoise: boolean): Promise<Sign> {
    return new Promise((resolve) => {
      const end = (sign: Sign): void => {
        clearTimeout(timer);
        this.#listeners.delete(listener);
        resolve(sign);
      };
      const listener = { unitId, heedsNoise, end };
      const timer = setTimeout(end, Math.max(0, time), 'silent');
      this.#listeners.add(listener);
    });
  }

  heard(frame: Buffer): void {
    for (const { unitId, end } of this.#listeners) if (unitId === frame[0]) end(frame);
  }

  heardNoise(): void {
    for (const { heedsNoise, end } of this.#listeners) if (heedsNoise) end('noise');
  }

  lost(failure: Failure): void {
    for (const { end } of this.#listeners) end(failure);
  }
}
