import { covers, isWild } from './topic-filter.ts';

export type Listener = (payload: Buffer, topic: string, retained: boolean) => void;

/** One listener for each filter. A message costs the same however many exact topics are followed. */
export class Listeners {
  readonly #exact = new Map<string, Listener>();
  readonly #wild = new Map<string, Listener>();

  set(filter: string, listener: Listener): void {
    (isWild(filter) ? this.#wild : this.#exact).set(filter, listener);
  }

  delete(filter: string): void {
    this.#exact.delete(filter);
    this.#wild.delete(filter);
  }

  tell(payload: Buffer, topic: string, retained: boolean): void {
    this.#exact.get(topic)?.(payload, topic, retained);
    for (const [filter, listener] of this.#wild) if (covers(filter, topic)) listener(payload, topic, retained);
  }
}
