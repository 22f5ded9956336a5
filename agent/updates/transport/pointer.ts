import { z } from 'zod';
import type { Bytes } from '../../../foundation/byte-size.ts';
import { parseObject } from '../../remote/requests.ts';
import { MOST_RELEASE_BYTES } from '../manifest.ts';
import { MOST_HEAD_BYTES } from '../release-head.ts';

/** The first chunk is all that admission needs. */
export const STORED_CHUNK_BYTES: Bytes = MOST_HEAD_BYTES;
export const MOST_WAITING = 16;
const MOST_POINTER_BYTES: Bytes = 64 * 1024;

const waitingSchema = z.object({
  /** The release's id: its version, a dash, and part of its head's hash. */
  release: z.string().regex(/^[\d.]{5,29}-[0-9a-f]{12}$/),
  size: z.int().positive().max(MOST_RELEASE_BYTES),
  /** Its chunks are stored once for the fleet. */
  shared: z.boolean(),
  /** What it replaces: `code`, `config`, `model:NAME`. */
  slots: z.array(z.string()),
  /** When the office stored it. A gateway tries each posting once. */
  posted: z.number(),
});
const pointerSchema = z.object({ waiting: z.array(waitingSchema).max(MOST_WAITING) });

/** A release that waits in the broker for one gateway. Nothing here is trusted: the release's signature is. */
export type Waiting = z.infer<typeof waitingSchema>;

export const encodePointer = (waiting: readonly Waiting[]): string =>
  waiting.length > 0 ? JSON.stringify({ waiting }) : '';

/** Undefined for anything else that may arrive on `commands`. */
export function decodePointer(payload: Buffer): Waiting[] | undefined {
  if (payload.length === 0) return [];
  if (payload.length > MOST_POINTER_BYTES || payload.toString('latin1', 0, 10) !== '{"waiting"') return undefined;
  return pointerSchema.safeParse(parseObject(payload)).data?.waiting;
}

/** The topic above a release's numbered chunks. */
export function storeOf(gateway: string, { release, shared }: Pick<Waiting, 'release' | 'shared'>): string {
  return shared ? `picket-releases/${release}` : `picket/${gateway}/commands/${release}`;
}
