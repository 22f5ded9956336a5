import { Ground, REFUSED } from '../../updates/refusal.ts';
import type { Site } from '../office/sites.ts';
import { compareWith, type Parcel } from './parcel.ts';
import type { SiteOutcome } from './result.ts';
import type { ReleaseRefusal } from './send.ts';

/** Gateways that send no heartbeat report nothing of their releases, and take them only by live transfer. */
export const reportsReleases = (site: Site | undefined): boolean => site?.heartbeat !== undefined;

/** What a site's report already tells of a release. Undefined if it is due. */
export function standingOf(id: string, site: Site | undefined, { manifest, slots }: Parcel): SiteOutcome | undefined {
  const { version, gateways, arch } = manifest;
  if (gateways && !gateways.includes(id)) return { state: 'skipped', reason: 'the release is addressed to others' };
  if (!site || !reportsReleases(site)) return undefined;
  const failure = site.failed?.[version];
  // A refusal bars nothing, so the site is asked again.
  if (failure !== undefined && !failure.startsWith(REFUSED)) return { state: 'failed', reason: failure };
  const comparison = compareWith(site, version, slots);
  if (comparison === 'same') return { state: 'current' };
  if (comparison === 'newer') return { state: 'skipped', reason: 'it has a newer release' };
  if (site.arch === undefined) return { state: 'skipped', reason: 'updates are off' };
  if (arch !== 'any' && arch !== site.arch) return { state: 'skipped', reason: `its architecture is ${site.arch}` };
  return undefined;
}

/** Version 0.1.0 sends 0 for a ground, but its words can no longer change. */
function groundInWords(reason: string): number {
  if (/^Release \S+ is already active/.test(reason)) return Ground.active;
  const unsuited = /^Release \S+ (is for the architecture|holds only code|needs the runtime|is older than)/;
  return unsuited.test(reason) ? Ground.unsuited : Ground.faulty;
}

export function outcomeOfRefusal({ reason, ground: stated }: ReleaseRefusal): SiteOutcome {
  const ground = stated || groundInWords(reason);
  if (ground === Ground.active) return { state: 'current' };
  if (ground === Ground.edited) return { state: 'blocked', reason };
  return { state: ground === Ground.unsuited ? 'skipped' : 'failed', reason };
}
