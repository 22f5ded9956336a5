// What a site runs and what its installed file says: from the ledger or, failing that, from the gateway.
import type { KeyObject } from 'node:crypto';
import { z } from 'zod';
import { SECOND } from '../../../foundation/duration.ts';
import { messageOf } from '../../../foundation/errors.ts';
import { type Settings, type Summary, summarise } from '../../config/settings.ts';
import { readYamlDocument } from '../../config/yaml-document.ts';
import type { SiteReport } from '../../remote/report.ts';
import { isNewer } from '../../updates/manifest.ts';
import { askSigned } from '../office/signed.ts';
import { differencesOf } from './differences.ts';
import { historyOf } from './history.ts';
import { changeRecord, readRecord, type Sent, type SiteRecord } from './ledger.ts';

export type Asker = Parameters<typeof askSigned>[0];

const settings = z.record(z.string(), z.string());
const answerSchema = z.object({
  installed: z.object({ fingerprint: z.string().regex(/^[0-9a-f]{16}$/), settings }),
  released: z.object({ version: z.string().regex(/^[\d.]+$/), settings }).optional(),
});

export interface Knowledge {
  readonly record: SiteRecord;
  /** The installed file's. For a site that has never been heard, that of the file rendered last. */
  readonly fingerprint?: string;
  readonly installed?: Settings;
  /** The installed file as the office last accepted or wrote it. */
  readonly accepted?: { readonly fingerprint: string; readonly settings?: Settings };
  readonly running?: Settings;
  /** Set only where the ledger has the text. */
  readonly runningFingerprint?: string;
  /** Sent, and neither taken up nor turned down. */
  readonly waiting?: Sent;
  /** Why the gateway did not fill the gaps. */
  readonly silence?: string;
}

export const summariseText = (text: string, id: string): Summary =>
  summarise(readYamlDocument(id, Buffer.from(text)), id);

function recall(id: string, record: SiteRecord, site: Partial<SiteReport> | undefined): Knowledge {
  const { sent, rendered, seen, withdrawn = '0' } = record;
  const settingsOf = (key = ''): Settings | undefined =>
    Object.hasOwn(rendered, key) ? summariseText(rendered[key], id).settings : new Map(Object.entries(seen)).get(key);
  const last = sent.at(-1);
  const present = settingsOf(site?.installedConfig);
  // Of several rendered files, an edited one is taken to come from the one most like it.
  const distance = (print: string): number => (present ? differencesOf(settingsOf(print) ?? {}, present).length : 0);
  const origin = (): string | undefined =>
    Object.keys(rendered)
      .reverse()
      .sort((a, b) => distance(a) - distance(b))[0];
  const isHandWritten = site !== undefined && site.edited === undefined;
  // A hand-written file has no other baseline, so there even a failed release shows what the office had seen.
  const acceptedPrint = historyOf(record).at(-1)?.installedConfig ?? (isHandWritten ? last?.installedConfig : origin());
  const fingerprint = site ? site.installedConfig : acceptedPrint;
  const installed = site ? present : settingsOf(fingerprint);
  const inUse = sent.findLast(({ version }) => version === site?.config);
  const summary = inUse && summariseText(inUse.text, id);
  const isWaiting = ({ version, failed }: Sent): boolean =>
    failed === undefined &&
    isNewer(version, site?.config ?? '0') &&
    isNewer(version, withdrawn) &&
    !site?.failed?.[version];
  return {
    record,
    fingerprint,
    installed,
    accepted: acceptedPrint
      ? { fingerprint: acceptedPrint, settings: acceptedPrint === fingerprint ? installed : settingsOf(acceptedPrint) }
      : undefined,
    running: site?.config ? (summary?.settings ?? settingsOf(site.config)) : installed,
    runningFingerprint: site?.config ? summary?.fingerprint : fingerprint,
    waiting: last && isWaiting(last) ? last : undefined,
  };
}

/** What a gateway answers is kept, so that it is known when the site is next offline. */
export async function learnAbout(
  office: Asker,
  id: string,
  site: Partial<SiteReport> | undefined,
  { template, key }: { readonly template: string; readonly key?: KeyObject },
): Promise<Knowledge> {
  const known = recall(id, readRecord(template, id), site);
  if (known.running && known.installed) return known;
  if (!site?.online) return { ...known, silence: site ? 'it is offline' : 'it has never been heard' };
  if (!site.installedConfig) return { ...known, silence: 'it cannot be asked' };
  if (!key) return { ...known, silence: 'it can be asked only with --key' };
  let answer: unknown;
  try {
    answer = await askSigned(office, id, key, 'config', {}, { timeout: 20 * SECOND });
  } catch (error) {
    return { ...known, silence: `asking it failed (${messageOf(error).replace(/\.$/, '')})` };
  }
  const { data } = answerSchema.safeParse(answer);
  if (!data) return { ...known, silence: 'its answer was not understood' };
  const { installed, released } = data;
  changeRecord(template, id, ({ seen }) => {
    seen[installed.fingerprint] = installed.settings;
    if (released) seen[released.version] = released.settings;
  });
  // The answer is fresher than the status.
  const hasMoved = installed.fingerprint !== site.installedConfig && site.edited !== undefined;
  const now = {
    ...site,
    installedConfig: installed.fingerprint,
    config: released?.version,
    edited: hasMoved || site.edited,
  };
  return recall(id, readRecord(template, id), now);
}
