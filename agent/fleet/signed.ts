import type { KeyObject } from 'node:crypto';
import { type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { OperationError } from '../../foundation/errors.ts';
import { signOrder } from '../remote/order-format.ts';

interface Asker {
  ask<R>(gateway: string, request: string, fields: object, options: { timeout: Milliseconds }): Promise<R>;
}

/**
 * Has `gateway` carry out an order, once at most: it is signed once, and every retry sends that same copy.
 * The result comes from the broker, so the caller validates it.
 */
export async function askSigned<Result = unknown>(
  office: Asker,
  gateway: string,
  key: KeyObject,
  order: string,
  fields: Record<string, unknown> = {},
  { timeout = 30 * SECOND }: { readonly timeout?: Milliseconds } = {},
): Promise<Result> {
  const nonce = await office.ask<unknown>(gateway, 'nonce', {}, { timeout });
  if (typeof nonce !== 'string') throw new OperationError(`${gateway} gave no nonce, so no order was sent.`);
  return office.ask<Result>(gateway, 'order', signOrder({ gateway, nonce, order, fields }, key), { timeout });
}
