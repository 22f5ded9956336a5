import { hash, type KeyObject, sign, verify } from 'node:crypto';
import { InputError } from '../../foundation/errors.ts';
import type { PublicKey } from './keys.ts';
import { type Manifest, manifestSchema } from './manifest.ts';

/** A release file is this, the manifest's length (16 bits), the manifest, a signature of all three, then the parts. */
const MAGIC = Buffer.from('PICKET-RELEASE-1');
const PREFIX_BYTES = MAGIC.length + 2;
const SIGNATURE_BYTES = 64;
export const MOST_HEAD_BYTES = 16_384;

/** What a release's head says. */
export interface Release {
  /** The version, a dash, and part of the head's hash. */
  readonly id: string;
  readonly manifest: Manifest;
  readonly head: Buffer;
  /** Of the whole file. */
  readonly size: number;
}

export const versionOf = (id: string): string => id.split('-')[0];

export function signHead(manifest: Manifest, key: KeyObject): Buffer {
  const text = Buffer.from(JSON.stringify(manifest));
  if (PREFIX_BYTES + text.length + SIGNATURE_BYTES > MOST_HEAD_BYTES) {
    throw new InputError('This release names too many models or gateways. Split it in two.');
  }
  const signed = Buffer.concat([MAGIC, Buffer.alloc(2), text]);
  signed.writeUInt16BE(text.length, MAGIC.length);
  return Buffer.concat([signed, sign(null, signed, key)]);
}

/** The head at the start of `bytes`, which ends in its signature. */
function headIn(bytes: Buffer): { signed: Buffer; head: Buffer } {
  if (bytes.length < PREFIX_BYTES || !bytes.subarray(0, MAGIC.length).equals(MAGIC)) {
    throw new InputError('It is not a signed Picket release. Make one with "picket release pack".');
  }
  const signed = bytes.subarray(0, PREFIX_BYTES + bytes.readUInt16BE(MAGIC.length));
  return { signed, head: bytes.subarray(0, signed.length + SIGNATURE_BYTES) };
}

/** For the office, which holds no public key. A gateway uses `verifyHead`. */
export function readUnverifiedHead(bytes: Buffer): Release {
  const { signed, head } = headIn(bytes);
  const { data: manifest } = manifestSchema.safeParse(JSON.parse(signed.subarray(PREFIX_BYTES).toString()));
  if (!manifest) throw new InputError('Its manifest is of a form that this Picket does not know.');
  const size = manifest.parts.reduce((sum, part) => sum + part.packedSize, head.length);
  return { id: `${manifest.version}-${hash('sha256', head).slice(0, 12)}`, manifest, head, size };
}

/** Needs no clock, and parses nothing until a trusted key has vouched for it. */
export function verifyHead(bytes: Buffer, keys: readonly PublicKey[]): Release {
  const { signed, head } = headIn(bytes);
  const isSignedBy = (key: PublicKey): boolean =>
    verify(
      null,
      signed,
      { key: Buffer.from(key, 'base64'), format: 'der', type: 'spki' },
      head.subarray(signed.length),
    );
  if (!keys.some(isSignedBy))
    throw new InputError('Its signature matches no trusted key: it was altered, or signed with another key.');
  return readUnverifiedHead(head);
}
