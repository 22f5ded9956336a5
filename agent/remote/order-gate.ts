import { HOUR } from '../../foundation/duration.ts';
import { InputError, messageOf } from '../../foundation/errors.ts';
import { fingerprintOf } from '../updates/keys.ts';
import { Nonces } from './nonces.ts';
import { isEnvelope, type Order, verifyOrder } from './order-format.ts';
import { orderKeys, updateSiteOf } from './order-keys.ts';
import { ORDERS, type OrderParts } from './orders.ts';

/** Anyone who can publish to the gateway can be refused, and must not fill the journal that way. */
const MOST_REFUSALS_AN_HOUR = 10;

/** Checks signed orders, carries each out once, and journals it. */
export class OrderGate {
  readonly #parts: OrderParts;
  readonly #steady: () => number;
  readonly #nonces: Nonces;
  /** By nonce, for as long as it is fresh. Only a trusted signature adds to it. */
  readonly #spent = new Map<string, { readonly text: string; readonly outcome: Promise<unknown> }>();
  #refusals = { since: -Infinity, journalled: 0, passedOver: 0 };

  constructor(parts: OrderParts, steady = (): number => performance.now()) {
    this.#parts = parts;
    this.#steady = steady;
    this.#nonces = new Nonces(steady);
  }

  nonce(): string {
    return this.#nonces.issue();
  }

  /** Whether a trusted key signed it for this gateway. It may still be a replay. */
  isSigned(envelope: unknown): boolean {
    if (!isEnvelope(envelope)) return false;
    const config = this.#parts.config();
    try {
      return verifyOrder(envelope, Object.values(orderKeys(updateSiteOf(config))).flat()).gateway === config.gateway.id;
    } catch {
      return false;
    }
  }

  /** A second copy of an order gets the first one's answer and does nothing, so a lost reply can be asked for again. */
  async take(envelope: unknown): Promise<unknown> {
    for (const nonce of this.#spent.keys()) if (!this.#nonces.isFresh(nonce)) this.#spent.delete(nonce);
    const { order, title } = this.#admit(envelope);
    const text = JSON.stringify(order);
    const first = this.#spent.get(order.nonce) ?? { text, outcome: this.#carryOut(order, title) };
    if (first.text !== text) this.#refuse(title, 'Its nonce was used for another order.');
    this.#spent.set(order.nonce, first);
    return first.outcome;
  }

  #admit(envelope: unknown): { order: Order; title: string } {
    const config = this.#parts.config();
    const keys = orderKeys(updateSiteOf(config));
    let order: ReturnType<typeof verifyOrder>;
    try {
      order = verifyOrder(envelope, [...keys.release, ...keys.operator]);
    } catch (error) {
      this.#refuse('An order', messageOf(error));
    }
    const { by } = order.fields;
    const who = typeof by === 'string' ? ` by ${by.slice(0, 100)}` : '';
    const title = `The order "${order.order}"${who} with key ${fingerprintOf(order.key)}`;
    if (order.gateway !== config.gateway.id) this.#refuse(title, 'It is addressed to another gateway.');
    if (!this.#nonces.isFresh(order.nonce)) {
      this.#refuse(
        title,
        'It is a replay, or came too late, or the agent has restarted. The journal shows whether an earlier copy was carried out.',
      );
    }
    if (!Object.hasOwn(ORDERS, order.order)) this.#refuse(title, 'This version of Picket has no such order.');
    if (ORDERS[order.order].needs === 'release' && !keys.release.includes(order.key)) {
      this.#refuse(title, "It needs a release key, and this is an operator's.");
    }
    return { order, title };
  }

  async #carryOut({ order, fields }: Order, title: string): Promise<unknown> {
    try {
      const outcome = await ORDERS[order].carryOut(fields, this.#parts);
      this.#parts.report('order.done', `${title} was carried out${typeof outcome === 'string' ? `: ${outcome}` : ''}`);
      return outcome;
    } catch (error) {
      this.#parts.report('order.failed', `${title} failed: ${messageOf(error)}`);
      throw error;
    }
  }

  #refuse(title: string, reason: string): never {
    const message = `${title} was refused. ${reason}`;
    const now = this.#steady();
    if (now - this.#refusals.since >= HOUR) this.#refusals = { ...this.#refusals, since: now, journalled: 0 };
    const refusals = this.#refusals;
    if (refusals.journalled++ < MOST_REFUSALS_AN_HOUR) {
      const others = refusals.passedOver > 0 ? ` ${refusals.passedOver} earlier refusals were not journalled.` : '';
      this.#parts.report('order.refused', message + others);
      refusals.passedOver = 0;
    } else refusals.passedOver++;
    // The office itself says who refused.
    throw new InputError(reason);
  }
}
