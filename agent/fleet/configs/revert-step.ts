// What going back to an earlier configuration takes at one site.
import { matchesSites } from '../office/site-patterns.ts';
import type { Site } from '../office/sites.ts';
import { judge } from './judge.ts';
import { type Asker, learnAbout, summariseText } from './knowledge.ts';
import { INSTALLED, type SiteRecord } from './ledger.ts';
import type { PlanOptions } from './plan.ts';
import type { SitePlan } from './site-plan.ts';

export interface Step extends SitePlan {
  /** Back to an installed file whose text the office lacks, so that it cannot be released. */
  readonly byOrder?: boolean;
  /** It cannot go back, even with `--overwrite`. */
  readonly isHeld?: boolean;
}

/** Why the gateway would refuse the order: it drops whole releases, and would lose more than a configuration. */
function obstacleToOrder(site: Site | undefined, { sent }: SiteRecord): string | undefined {
  if (!site?.config) return undefined;
  const isPushed = (version: string): boolean => sent.some((entry) => entry.version === version);
  const model = Object.entries(site.models ?? {}).find(([, version]) => version === site.config || isPushed(version));
  if (model) return `Release ${model[1]} also supplies ${model[0]}`;
  return site.version === site.config && !isPushed(site.config)
    ? `Release ${site.config} also supplies code`
    : undefined;
}

export async function planStep(
  office: Asker,
  id: string,
  site: Site | undefined,
  target: string,
  options: Pick<PlanOptions, 'template' | 'overwrite' | 'key'>,
): Promise<Step> {
  const known = await learnAbout(office, id, site, options);
  const { record, accepted, fingerprint = '', installed, running } = known;
  const mayOverwrite = matchesSites(options.overwrite ?? [], id);
  const text =
    target === INSTALLED
      ? record.rendered[accepted?.fingerprint ?? fingerprint]
      : record.sent.find(({ version }) => version === target)?.text;
  if (text !== undefined)
    return { ...judge({ id, text, ...summariseText(text, id) }, site, known, mayOverwrite), restores: target };

  const step = { id, text: '', replaces: target, installedConfig: known.fingerprint };
  if (target !== INSTALLED)
    return {
      ...step,
      state: 'blocked',
      isHeld: true,
      notes: [`The ledger lacks ${target}, which it ran before. Give --to.`],
    };
  if (!site?.config && !known.waiting) return { ...step, state: 'unchanged', notes: [] };
  const obstacle = obstacleToOrder(site, record);
  if (obstacle) {
    const note = `${obstacle}, so it cannot return to its installed file. Push the old settings instead.`;
    return { ...step, state: 'blocked', isHeld: true, notes: [note] };
  }
  const { differences } = judge({ id, text: '', fingerprint, settings: installed ?? {} }, site, known, true);
  const shown = installed && running ? differences : undefined;
  if (site?.edited && !mayOverwrite) {
    const note = 'Its installed file was edited at the site. To put that in use, add it to --overwrite.';
    return { ...step, state: 'blocked', differences: shown, notes: [note] };
  }
  return { ...step, state: 'due', byOrder: true, differences: shown, notes: ['It returns to its installed file.'] };
}
