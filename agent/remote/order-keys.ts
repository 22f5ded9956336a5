import { join } from 'node:path';
import type { Config } from '../config/config.ts';
import type { PublicKey } from '../updates/keys.ts';
import { trustedKeys } from '../updates/shelf.ts';
import type { UpdateSite } from '../updates/site.ts';
import { readState } from '../updates/state.ts';

export type KeyKind = 'release' | 'operator';

/** Undefined when the configuration has no say on updates. */
export function updateSiteOf({ gateway: { id, dataDir }, updates }: Config): UpdateSite | undefined {
  const folder = join(dataDir, 'updates');
  return updates && { ...updates, gateway: id, dataDir, folder, keys: updates.trustedKeys, fetching: updates };
}

/** The keys that may sign an order now. A release that revokes an operator's key withdraws it too. */
export function orderKeys(site: UpdateSite | undefined): Record<KeyKind, PublicKey[]> {
  if (!site) return { release: [], operator: [] };
  const { keys, operatorKeys = [] } = site;
  const state = readState(site);
  const unrevoked = trustedKeys({ ...site, keys: [...keys, ...operatorKeys] }, state).current;
  return {
    release: trustedKeys(site, state).current,
    operator: operatorKeys.filter((key) => unrevoked.includes(key)),
  };
}
