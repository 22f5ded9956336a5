// Which releases count as a site's history, and which earlier configuration it goes back to.
import { InputError } from '../../../foundation/errors.ts';
import type { SiteReport } from '../../remote/report.ts';
import { isNewer } from '../../updates/manifest.ts';
import { REVERTED } from '../../updates/refusal.ts';
import { changeRecord, INSTALLED, readRecord, recordedSites, type Sent, type SiteRecord } from './ledger.ts';
import type { SitePlan } from './site-plan.ts';

/** Call it before the site is offered the release, so that no gateway runs a text that the ledger lacks. */
export function recordSent(template: string, plan: SitePlan, version: string): void {
  const { id, text, installedConfig, models, replaces, restores } = plan;
  changeRecord(template, id, (record) => {
    const others = record.sent.filter((sent) => sent.version !== version);
    record.sent = [...others, { version, text, installedConfig, models, replaces, restores }];
  });
}

export function recordFailure(template: string, id: string, version: string, reason: string | undefined): void {
  changeRecord(template, id, ({ sent }) => {
    for (const entry of sent) if (entry.version === version) entry.failed = reason;
  });
}

/** Every site's record, brought up to date with the failures in its report, because a gateway forgets them. */
export function reviewLedger(
  template: string,
  sites: ReadonlyMap<string, Partial<SiteReport>>,
): Map<string, SiteRecord> {
  const records = new Map(recordedSites(template).map((id) => [id, readRecord(template, id)]));
  for (const [id, { sent }] of records) {
    const site = sites.get(id);
    for (const entry of sent) {
      const reported = site?.failed?.[entry.version];
      // A transfer that was called off may have arrived all the same.
      const hasRun = reported === REVERTED || (!reported && site?.config === entry.version);
      const failed = hasRun ? undefined : (entry.failed ?? reported);
      if (failed !== entry.failed) recordFailure(template, id, entry.version, failed);
      entry.failed = failed;
    }
  }
  return records;
}

export const historyOf = ({ sent }: SiteRecord): Sent[] => sent.filter(({ failed }) => failed === undefined);

const newestFirst = (sent: readonly Sent[]): string[] =>
  [...new Set(sent.map(({ version }) => version))].sort((a, b) => (isNewer(a, b) ? -1 : 1));

/** Reverts are not pushes, so a second run resumes the first and goes no further back. */
export function lastPushOf(records: ReadonlyMap<string, SiteRecord>): string | undefined {
  return newestFirst([...records.values()].flatMap(historyOf).filter(({ restores }) => !restores))[0];
}

/** A version in the ledger, or `installed`, by site. Without `to`, only the sites of the newest push have one. */
export function targetsOf(records: ReadonlyMap<string, SiteRecord>, to?: string): Map<string, string> {
  const versions = newestFirst([...records.values()].flatMap(historyOf));
  if (to !== undefined && to !== INSTALLED && !versions.includes(to)) {
    const wasSent = [...records.values()].some(({ sent }) => sent.some(({ version }) => version === to));
    const cause = wasSent ? 'was refused or rolled back at' : 'was never sent to';
    throw new InputError(
      `--to ${to} ${cause} these sites. Choose from: ${[...versions.slice(0, 10), INSTALLED].join(', ')}.`,
    );
  }
  const lastPush = lastPushOf(records);

  function targetOf(history: readonly Sent[]): string | undefined {
    if (to === INSTALLED) return to;
    if (to) return history.findLast(({ version }) => !isNewer(version, to))?.version ?? INSTALLED;
    return history.find(({ version, restores }) => version === lastPush && !restores)?.replaces;
  }
  return new Map(
    [...records].flatMap(([id, record]) => [targetOf(historyOf(record)) ?? []].flat().map((target) => [id, target])),
  );
}
