import { InputError } from '../../../foundation/errors.ts';
import { printLines } from '../../cli/output.ts';
import { type BrokerOptions, type Office, withOffice } from '../office/office.ts';
import { selectSites, unknownSite } from '../office/site-patterns.ts';
import { followSites } from '../office/sites.ts';
import { safeJson } from '../office/terminal-text.ts';
import { healthOf, siteDetails, siteJson, siteTable, troubledFirst } from './site-table.ts';
import { lateRollbacks, readPointers, unmet } from './waiting.ts';

export interface StatusOptions extends BrokerOptions {
  readonly sites?: string[];
  readonly json?: boolean;
}

async function showSite(office: Office, name: string, json?: boolean): Promise<void> {
  const known = await followSites(office);
  const site = known.get(name);
  if (!site) throw new InputError(unknownSite(known, name));
  const now = Date.now();
  const isAway = ['offline', 'silent'].includes(healthOf(site, now));
  const waiting = isAway ? unmet(site, (await readPointers(office, name)).get(name)) : [];
  return printLines(json ? [safeJson({ ...siteJson(site, now), waiting })] : siteDetails(site, now, waiting));
}

async function showFleet(office: Office, options: StatusOptions): Promise<void> {
  const known = await followSites(office);
  const now = Date.now();
  const sites = troubledFirst(selectSites(known, options.sites), now);
  if (options.json) return printLines([safeJson(sites.map((site) => siteJson(site, now)))]);
  if (sites.length > 0) return printLines([...siteTable(sites, now), ...(await lateRollbacks(office, known))]);
  console.log('No sites. Check that gateways use this broker, and that this login may read picket/+/status.');
}

export async function showStatus(name: string | undefined, options: StatusOptions): Promise<void> {
  if (name !== undefined && options.sites) throw new InputError('Name one site or give --sites, not both.');
  return withOffice(options, (office) =>
    name === undefined ? showFleet(office, options) : showSite(office, name, options.json),
  );
}
