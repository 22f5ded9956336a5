// Which earlier configuration each site goes back to.
import { InputError } from '../../../foundation/errors.ts';
import { isNewer } from '../../updates/manifest.ts';
import type { SiteReport } from '../report.ts';
import { INSTALLED, type SiteRecord } from './ledger.ts';

/** The reason in `failed` of a release that did not fail, and may be restored. */
const REVERTED = 'the office reverted it';

/**
 * A version in the ledger, or `installed`, by site. Without `to`, it undoes the newest push, and so leaves out the
 * sites that this did not go to. Reverts are not pushes, so a second run resumes the first and goes no further back.
 */
export function targetsOf(
  records: ReadonlyMap<string, SiteRecord>,
  sites: ReadonlyMap<string, Partial<SiteReport>>,
  to?: string,
): Map<string, string> {
  const all = [...records.values()].flatMap(({ sent }) => sent);
  const versions = [...new Set(all.map(({ version }) => version))];
  versions.sort((a, b) => (isNewer(a, b) ? -1 : 1));
  const lastPush = versions.find((one) => all.some(({ version, restores }) => version === one && !restores));
  if (to !== undefined && to !== INSTALLED && !versions.includes(to))
    throw new InputError(
      `--to ${to} was never sent to these sites. Choose from: ${[...versions.slice(0, 10), INSTALLED].join(', ')}.`,
    );

  function targetOf(id: string, { sent }: SiteRecord): string | undefined {
    if (to === INSTALLED) return to;
    const hasRun = (version: string): boolean => (sites.get(id)?.failed?.[version] ?? REVERTED) === REVERTED;
    if (to) return sent.findLast(({ version }) => !isNewer(version, to) && hasRun(version))?.version ?? INSTALLED;
    return sent.find(({ version }) => version === lastPush)?.replaces;
  }
  return new Map(
    [...records].flatMap(([id, record]) => [targetOf(id, record) ?? []].flat().map((target) => [id, target])),
  );
}
