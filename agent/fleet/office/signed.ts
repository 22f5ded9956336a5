import type { KeyObject } from 'node:crypto';
import { OperationError } from '../../../foundation/errors.ts';
import { signOrder } from '../../remote/order-format.ts';
import { type AskOptions, NoAnswer } from './ask.ts';
import type { Office } from './office.ts';

/**
 * Has `gateway` carry out an order, once at most: it is signed once, and every retry sends that same copy.
 * The result comes from the broker, so the caller validates it.
 */
export async function askSigned<Result = unknown>(
  office: Pick<Office, 'ask'>,
  gateway: string,
  key: KeyObject,
  order: string,
  fields: Record<string, unknown> = {},
  options?: AskOptions,
): Promise<Result> {
  // The signature only takes the request past unsigned junk. Without a nonce it can never pass for an order.
  const pass = signOrder({ gateway, nonce: '', order: 'nonce', fields: {} }, key);
  const nonce = await office.ask<unknown>(gateway, 'nonce', pass, options);
  if (typeof nonce !== 'string') throw new OperationError(`${gateway} gave no nonce, so no order was sent.`);
  try {
    return await office.ask<Result>(gateway, 'order', signOrder({ gateway, nonce, order, fields }, key), options);
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    throw new NoAnswer(`${error.message} The order may have been carried out: see "picket fleet events" first.`);
  }
}
