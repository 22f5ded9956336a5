import type { Site } from '../office/sites.ts';
import { compareWith, type Parcel } from './parcel.ts';
import type { SiteOutcome } from './result.ts';

/** Gateways that send no heartbeat report nothing of their releases, and take them only by live transfer. */
export const reportsReleases = (site: Site | undefined): boolean => site?.heartbeat !== undefined;

/** What a site's report already tells of a release. Undefined if it is due. */
export function standingOf(id: string, site: Site | undefined, { manifest, slots }: Parcel): SiteOutcome | undefined {
  const { version, gateways, arch } = manifest;
  if (gateways && !gateways.includes(id)) return { state: 'skipped', reason: 'the release is addressed to others' };
  if (!site || !reportsReleases(site)) return undefined;
  const failure = site.failed?.[version];
  // A refusal for a local edit bars nothing, so the site is asked again.
  if (failure !== undefined && !failure.startsWith('refused:')) return { state: 'failed', reason: failure };
  const comparison = compareWith(site, version, slots);
  if (comparison === 'same') return { state: 'current' };
  if (comparison === 'newer') return { state: 'skipped', reason: 'it has a newer release' };
  if (site.arch === undefined) return { state: 'skipped', reason: 'updates are off' };
  if (arch !== 'any' && arch !== site.arch) return { state: 'skipped', reason: `its architecture is ${site.arch}` };
  return undefined;
}

/** A gateway refuses in words. Some of them are no fault of the release. */
export function outcomeOfRefusal(text: string): SiteOutcome {
  const reason = text.replace(/^Gateway ".*?" refused the release\. /, '').replace(/\.$/, '');
  if (/^Release \S+ is already active/.test(reason)) return { state: 'current' };
  if (/^Release \S+ was refused: the installed file was edited/.test(reason)) return { state: 'blocked', reason };
  const isUnsuited = /^Release \S+ (is for the architecture|holds only code|needs the runtime|is older than)/.test(
    reason,
  );
  return { state: isUnsuited ? 'skipped' : 'failed', reason };
}
