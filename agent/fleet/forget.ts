import { InputError } from '../../foundation/errors.ts';
import type { Office } from './office/office.ts';
import { unknownSite } from './office/site-patterns.ts';
import { followSites } from './office/sites.ts';
import { healthOf } from './status/site-table.ts';

/** Clears everything that the broker retains for a site, and returns how many messages that was. */
export async function forgetSite(office: Office, gateway: string, force: boolean): Promise<number> {
  if (!/^[^/+#\p{Cc}]+$/u.test(gateway)) throw new InputError('Name one gateway by its id.');
  const sites = await followSites(office);
  const site = sites.get(gateway);
  if (site?.online && healthOf(site, Date.now()) !== 'silent' && !force) {
    throw new InputError(`${gateway} is online, and would reappear. Stop it first or, if it is gone, add --force.`);
  }
  const topics = new Set<string>();
  await office.subscribe(`picket/${gateway}/#`, (_payload, topic, retained) => retained && topics.add(topic));
  if (topics.size === 0) throw new InputError(unknownSite(sites, gateway));
  // The status goes last, so that a site is listed for as long as anything of it is left.
  const status = `picket/${gateway}/status`;
  for (const topic of [...topics].sort((a, b) => Number(a === status) - Number(b === status))) {
    await office.publish({ topic, payload: '', retain: true });
  }
  return topics.size;
}
