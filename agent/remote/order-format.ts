import { type KeyObject, sign, verify } from 'node:crypto';
import { z } from 'zod';
import { InputError } from '../../foundation/errors.ts';
import type { PublicKey } from '../updates/keys.ts';

/** A release's signed bytes begin otherwise, so neither signature can pass for the other. */
const DOMAIN = 'PICKET-ORDER-1\n';

const envelopeSchema = z.object({ text: z.string().max(8192), signature: z.base64().length(88) });
const orderSchema = z.object({
  gateway: z.string(),
  nonce: z.string(),
  order: z.string(),
  fields: z.record(z.string(), z.unknown()),
});

export type Envelope = z.infer<typeof envelopeSchema>;
export type Order = z.infer<typeof orderSchema>;

export const isEnvelope = (fields: unknown): boolean => envelopeSchema.safeParse(fields).success;

export function signOrder(order: Order, key: KeyObject): Envelope {
  const text = JSON.stringify(order);
  return { text, signature: sign(null, Buffer.from(DOMAIN + text), key).toString('base64') };
}

/** Parses nothing until one of `keys` has vouched for it. */
export function verifyOrder(envelope: unknown, keys: readonly PublicKey[]): Order & { readonly key: PublicKey } {
  const { data } = envelopeSchema.safeParse(envelope);
  if (!data) throw new InputError('It is not signed.');
  const signed = Buffer.from(DOMAIN + data.text);
  const signature = Buffer.from(data.signature, 'base64');
  const key = keys.find((key) =>
    verify(null, signed, { key: Buffer.from(key, 'base64'), format: 'der', type: 'spki' }, signature),
  );
  if (!key) {
    throw new InputError(
      'Its signature matches no key in updates.trustedKeys or updates.operatorKeys: it was altered, or its key is unknown or revoked.',
    );
  }
  try {
    return { ...orderSchema.parse(JSON.parse(data.text)), key };
  } catch {
    throw new InputError('It is of a form that this Picket does not know.');
  }
}
