import { join, resolve } from 'node:path';
import { z } from 'zod';
import { DAY, duration, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { readGateway } from '../config/gateway.ts';
import type { ConfigSource } from '../config/source.ts';
import { YamlSource } from '../config/yaml-source.ts';
import { type PublicKey, readPublicKey } from './keys.ts';
import { fetchKeys } from './transport/keys.ts';

export const updatesSchema = z.strictObject({
  trustedKeys: z.array(z.string()).default([]).describe('Public key files. With none, updates are off.'),
  operatorKeys: z
    .array(z.string())
    .default([])
    .describe('Public key files that may ack, shelve, set maintenance and relearn from the office, and no more.'),
  trial: duration(SECOND, DAY).prefault('10m').describe('How long a new release must work before it is confirmed.'),
  ...fetchKeys,
});

/** What the installed configuration says of updates. No release can change it. */
export interface UpdateSite {
  readonly gateway: string;
  readonly dataDir: string;
  readonly folder: string;
  /** The installed file. */
  readonly configFile?: string;
  readonly keys: readonly PublicKey[];
  readonly operatorKeys?: readonly PublicKey[];
  readonly trial: Milliseconds;
  readonly fetching: { readonly url?: string; readonly every: Milliseconds; readonly ca?: Buffer };
}

export function readUpdateSite(source: ConfigSource): UpdateSite | undefined {
  const gateway = readGateway(source);
  const settings = source.read(['updates'], updatesSchema.prefault({}));
  if (!settings) return undefined;
  const { trial, url, every, ca } = settings;
  const readKeys = (list: 'trustedKeys' | 'operatorKeys'): PublicKey[] =>
    settings[list].flatMap(
      (file, index) => source.attempt(['updates', list, index], () => readPublicKey(source.locate(file))) ?? [],
    );
  const keys = readKeys('trustedKeys');
  const operatorKeys = readKeys('operatorKeys');
  const fetching = { url, every, ca: ca === undefined ? undefined : source.file(['updates', 'ca'], ca) };
  return (
    gateway && {
      gateway: gateway.id,
      dataDir: gateway.dataDir,
      folder: join(gateway.dataDir, 'updates'),
      keys,
      operatorKeys,
      trial,
      fetching,
    }
  );
}

export function loadUpdateSite(configFile: string): UpdateSite {
  const source = new YamlSource(configFile);
  return { ...source.finish(readUpdateSite(source)), configFile: resolve(configFile) };
}
