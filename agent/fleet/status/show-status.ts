import { InputError, OperationError } from '../../../foundation/errors.ts';
import { printLines } from '../../cli/output.ts';
import { printable } from '../../log.ts';
import { versionOf } from '../../updates/release-head.ts';
import { decodePointer } from '../../updates/transport/pointer.ts';
import { type BrokerOptions, type Office, withOffice } from '../office/office.ts';
import { selectSites, unknownSite } from '../office/site-patterns.ts';
import { followSites, type Site } from '../office/sites.ts';
import { safeJson } from '../office/terminal-text.ts';
import { healthOf, siteDetails, siteJson, siteTable, troubledFirst } from './site-table.ts';

export interface StatusOptions extends BrokerOptions {
  readonly sites?: string[];
  readonly json?: boolean;
}

/** The versions left in the broker for a site that is away. A pointer outlasts its use, so those it has met are left out. */
async function waitingFor(office: Office, site: Site): Promise<string[]> {
  if (site.online && healthOf(site, Date.now()) !== 'silent') return [];
  const { gateway, version, config, trial, models = {}, staged = [], failed = {} } = site;
  const met = [version, config, trial, ...Object.values(models), ...staged, ...Object.keys(failed)];
  let versions: string[] = [];
  const onPointer = (payload: Buffer): void => {
    versions = decodePointer(payload)?.map(({ release }) => versionOf(release)) ?? versions;
  };
  await office.subscribe(`picket/${gateway}/commands`, onPointer).catch((error) => {
    // A login that may read only statuses still gets the rest.
    if (!(error instanceof OperationError)) throw error;
    console.error(printable(`Waiting releases are not shown. ${error.message}`));
  });
  return versions.filter((waiting) => !met.includes(waiting));
}

async function showSite(office: Office, name: string, json?: boolean): Promise<void> {
  const known = await followSites(office);
  const site = known.get(name);
  if (!site) throw new InputError(unknownSite(known, name));
  const waiting = await waitingFor(office, site);
  const now = Date.now();
  return printLines(json ? [safeJson({ ...siteJson(site, now), waiting })] : siteDetails(site, now, waiting));
}

export async function showStatus(name: string | undefined, options: StatusOptions): Promise<void> {
  if (name !== undefined && options.sites) throw new InputError('Name one site or give --sites, not both.');
  if (name !== undefined) return withOffice(options, (office) => showSite(office, name, options.json));
  const known = await withOffice(options, (office) => followSites(office));
  const now = Date.now();
  const sites = troubledFirst(selectSites(known, options.sites), now);
  if (options.json) return printLines([safeJson(sites.map((site) => siteJson(site, now)))]);
  if (sites.length > 0) return printLines(siteTable(sites, now));
  console.log('No sites. Check that gateways use this broker, and that this login may read picket/+/status.');
}
