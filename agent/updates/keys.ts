import { createPrivateKey, createPublicKey, generateKeyPairSync, hash, type KeyObject } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { InputError } from '../../foundation/errors.ts';
import { readUserFile } from '../../foundation/files.ts';

/** An Ed25519 public key: its SPKI form in base64. */
export type PublicKey = string;

export function writeKeyPair(name: string): void {
  const taken = [`${name}.key`, `${name}.pub`].find((path) => existsSync(path));
  if (taken) throw new InputError(`${taken} exists, and a key is never overwritten. Choose another name.`);
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  writeFileSync(`${name}.key`, privateKey.export({ type: 'pkcs8', format: 'pem' }), { flag: 'wx', mode: 0o600 });
  writeFileSync(`${name}.pub`, publicKey.export({ type: 'spki', format: 'pem' }), { flag: 'wx' });
}

function parseKey(path: string, wanted: string, parse: (pem: Buffer) => KeyObject): KeyObject {
  const pem = readUserFile(path, 1);
  try {
    const key = parse(pem);
    if (key.asymmetricKeyType === 'ed25519' && pem.includes(`${key.type.toUpperCase()} KEY`)) return key;
  } catch {
    // Worded below.
  }
  throw new InputError(`${path} is not an Ed25519 ${wanted} file from "picket release keygen".`);
}

export function readPrivateKey(path: string): KeyObject {
  return parseKey(path, 'private key. Give the .key', createPrivateKey);
}

export function readPublicKey(path: string): PublicKey {
  return parseKey(path, 'public key. Give the .pub', createPublicKey)
    .export({ type: 'spki', format: 'der' })
    .toString('base64');
}

/** How the journal names a key. */
export const fingerprintOf = (key: PublicKey): string => hash('sha256', Buffer.from(key, 'base64')).slice(0, 16);
