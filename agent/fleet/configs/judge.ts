import type { SiteReport } from '../../remote/report.ts';
import { isNewer } from '../../updates/manifest.ts';
import { differencesOf, isSame } from './differences.ts';
import type { Knowledge } from './knowledge.ts';
import { INSTALLED } from './ledger.ts';
import type { SiteConfig } from './render.ts';
import type { SitePlan } from './site-plan.ts';

const ADVICE = 'or add it to --overwrite.';

/** Decides whether a configuration may go to a site. Nothing is replaced that was neither accepted nor shown. */
export function judge(
  config: SiteConfig,
  site: Partial<SiteReport> | undefined,
  known: Knowledge,
  mayOverwrite: boolean,
): SitePlan {
  const { record, fingerprint, installed, accepted, running, waiting, silence } = known;
  const isOurs = !!fingerprint && (fingerprint === config.fingerprint || Object.hasOwn(record.rendered, fingerprint));
  const hasMoved = accepted ? accepted.fingerprint !== fingerprint : site?.edited === true;
  const isEdited = !!fingerprint && !isOurs && hasMoved && !(site?.edited === false && !site.config);
  const edits = isEdited && installed && accepted?.settings ? differencesOf(accepted.settings, installed) : undefined;
  const isAdopted = !!edits?.length && edits.every(({ setting, to }) => isSame(to, config.settings[setting]));

  const isInUse = known.runningFingerprint === config.fingerprint;
  const differences = isInUse ? [] : running && differencesOf(running, config.settings);
  const isAlike = known.runningFingerprint ? isInUse : differences?.length === 0;

  const notes: string[] = [];
  let obstacle: string | undefined;
  if (!fingerprint) {
    const cause = site ? 'It does not report local edits' : 'It has never been heard, nor rendered here';
    obstacle = `${cause}. ${site ? 'Push newer code first' : 'Wait for it'}, ${ADVICE}`;
  } else if (isEdited && !isAdopted) {
    obstacle = `Its installed file was edited at the site. Put the edit in the values, ${ADVICE}`;
    if (!installed) notes.push(`The edit cannot be shown: ${silence}.`);
  } else if (!differences && site?.edited === undefined && !accepted) {
    obstacle = `Its file is hand-written and has never been seen. Push again when it answers, ${ADVICE}`;
  }
  if (obstacle) notes.unshift(mayOverwrite ? `${obstacle.split('. ')[0]}; --overwrite replaces it.` : obstacle);
  if (!differences) notes.push(`Differences cannot be shown: the ledger lacks what it runs, and ${silence}.`);
  if (waiting) notes.push(`Release ${waiting.version} was sent earlier, and is not yet active.`);
  const fixed = installed ? differencesOf(installed, config.settings, true).map(({ setting }) => setting) : [];
  if (fixed.length > 0) notes.push(`Only the installed file can change ${fixed.join(', ')}.`);

  // A release also overtakes one that waits, and clears the mark of an edit.
  const isDue = !isAlike || !!waiting || isEdited || site?.edited === true;
  const versions = [site?.config ?? [], record.sent.map(({ version }) => version)].flat();
  return {
    id: config.id,
    text: config.text,
    state: obstacle && !mayOverwrite ? 'blocked' : isDue ? 'due' : 'unchanged',
    differences,
    edits,
    notes,
    installedConfig: fingerprint,
    replaces: site?.config ?? INSTALLED,
    latestVersion: versions.reduce<string | undefined>((a, b) => (a && isNewer(a, b) ? a : b), undefined),
    waiting: waiting?.text === config.text && waiting.installedConfig === fingerprint ? waiting.version : undefined,
  };
}
