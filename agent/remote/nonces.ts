import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { MINUTE, type Milliseconds } from '../../foundation/duration.ts';

const NONCE_LIFE: Milliseconds = 2 * MINUTE;

/**
 * A nonce carries its own time of issue, under a secret that dies with the process. Issuing one stores nothing, so a
 * flood of requests can neither fill memory nor push out the nonce that an operator is about to use.
 */
export class Nonces {
  readonly #secret = randomBytes(32);
  readonly #steady: () => number;
  #issued = 0;

  constructor(steady: () => number) {
    this.#steady = steady;
  }

  issue(): string {
    return this.#seal(`${Math.floor(this.#steady())}-${this.#issued++}`);
  }

  isFresh(nonce: string): boolean {
    const [body] = nonce.split('.');
    const given = Buffer.from(nonce);
    const expected = Buffer.from(this.#seal(body));
    const isOurs = given.length === expected.length && timingSafeEqual(given, expected);
    return isOurs && this.#steady() - Number.parseInt(body, 10) < NONCE_LIFE;
  }

  #seal(body: string): string {
    return `${body}.${createHmac('sha256', this.#secret).update(body).digest('hex').slice(0, 32)}`;
  }
}
