import { HOUR, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { Allowance } from '../../remote/allowance.ts';
import type { Channel } from '../channel.ts';
import { Reticence } from './reticence.ts';

const RETRY: Milliseconds = 10 * SECOND;

/** Keeps a copy of the newest status where the will does not overwrite it. A broker may deny it unremarked. */
export class LastReport {
  readonly #eventsSent: () => Promise<void>;
  /** An alarm that flaps is not paid for twice. */
  readonly #copies = new Allowance(30, HOUR);
  readonly #reticence = new Reticence(24 * HOUR);
  #channel: Channel | undefined;
  #unsent: string | undefined;
  #isBusy = false;
  #retry: NodeJS.Timeout | undefined;

  constructor(eventsSent: () => Promise<void>) {
    this.#eventsSent = eventsSent;
  }

  /** Goes on through a new channel, or pauses when given none. */
  use(channel: Channel | undefined): void {
    this.#channel = channel;
    void this.#send();
  }

  keep(report: string): void {
    this.#unsent = report;
    void this.#send();
  }

  async #send(): Promise<void> {
    clearTimeout(this.#retry);
    if (this.#isBusy) return;
    this.#isBusy = true;
    await this.#eventsSent();
    while (this.#channel && this.#unsent && this.#reticence.wait === 0 && this.#copies.take()) {
      const payload = `{"report":${this.#unsent}}`;
      this.#unsent = undefined;
      this.#reticence.learn(await this.#channel(payload));
      await this.#eventsSent();
    }
    this.#isBusy = false;
    if (this.#channel && this.#unsent) this.#retry = setTimeout(() => this.#send(), RETRY).unref();
  }
}
