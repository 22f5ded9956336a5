import { InputError } from '../../foundation/errors.ts';
import { suggest } from '../../foundation/suggestion.ts';
import { matchesSites } from '../cli/commands/fleet/broker-options.ts';
import { printLines } from '../cli/output.ts';
import { printable } from '../log.ts';
import { type BrokerOptions, withOffice } from './office.ts';
import { siteDetails, siteJson, siteTable, troubledFirst } from './site-table.ts';
import { followSites, type Site } from './sites.ts';

export interface StatusOptions extends BrokerOptions {
  readonly sites?: string[];
  readonly json?: boolean;
}

export function unknownSite(sites: ReadonlyMap<string, Site>, name: string): string {
  return printable(`The broker knows no site "${name}".${suggest(name, [...sites.keys()])}`);
}

/** A name that matches nothing is an error, so that a slip of the hand does not pass for a quiet site. */
export function selectSites(sites: ReadonlyMap<string, Site>, patterns: readonly string[] | undefined): Site[] {
  const ids = [...sites.keys()];
  const unmatched = patterns?.find((pattern) => !ids.some((id) => matchesSites([pattern], id)));
  if (unmatched !== undefined) throw new InputError(unknownSite(sites, unmatched));
  return [...sites.values()].filter(({ gateway }) => matchesSites(patterns, gateway));
}

/** JSON leaves DEL and the C1 controls as they are, and a terminal obeys them. */
export function safeJson(value: unknown): string {
  return JSON.stringify(value).replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}

export async function showStatus(name: string | undefined, options: StatusOptions): Promise<void> {
  if (name !== undefined && options.sites) throw new InputError('Name one site or give --sites, not both.');
  const known = await withOffice(options, (office) => followSites(office));
  const now = Date.now();
  if (name !== undefined) {
    const site = known.get(name);
    if (!site) throw new InputError(unknownSite(known, name));
    return printLines(options.json ? [safeJson(siteJson(site, now))] : siteDetails(site, now));
  }
  const sites = troubledFirst(selectSites(known, options.sites), now);
  if (options.json) return printLines([safeJson(sites.map((site) => siteJson(site, now)))]);
  if (sites.length > 0) return printLines(siteTable(sites, now));
  console.log('No sites. Check that gateways use this broker, and that this login may read picket/+/status.');
}
