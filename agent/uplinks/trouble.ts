import type { Log } from '../../foundation/log.ts';

/** One thing that can go wrong with an uplink. Each cause is logged once, however often a retry meets it. */
export class Trouble {
  /** What is wrong now, as a sentence. */
  current: string | undefined;
  readonly #log: Log;
  readonly #logged = new Set<string>();
  #recoveryIsNews = false;

  constructor(log: Log) {
    this.#log = log;
  }

  report(problem: string): void {
    this.current = problem;
    if (this.#logged.has(problem)) return;
    this.#logged.add(problem);
    this.#recoveryIsNews = true;
    this.#log.warn(problem);
  }

  recover(message: string): void {
    this.current = undefined;
    if (this.#recoveryIsNews) this.#log.info(message);
    this.#recoveryIsNews = false;
  }

  /** Call once the recovery has lasted: the same cause is then news again. */
  forget(): void {
    this.#logged.clear();
  }
}
