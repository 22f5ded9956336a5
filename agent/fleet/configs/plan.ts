import { hash, type KeyObject } from 'node:crypto';
import { basename } from 'node:path';
import { readUserFile } from '../../../foundation/files.ts';
import type { Settings } from '../../config/settings.ts';
import type { SiteReport } from '../../remote/report.ts';
import { checkPatterns, matchesSites } from '../office/site-patterns.ts';
import { judge } from './judge.ts';
import { type Asker, learnAbout } from './knowledge.ts';
import { changeRecord } from './ledger.ts';
import { type RenderOptions, renderConfigs } from './render.ts';
import type { SitePlan } from './site-plan.ts';

export interface PlanOptions extends RenderOptions {
  /** Patterns from `--overwrite`. */
  readonly overwrite?: readonly string[];
  /** Lets it ask gateways for their settings. */
  readonly key?: KeyObject;
}

const modelsIn = (settings: Settings): string[] =>
  Object.keys(settings)
    .filter((setting) => /^monitors\.[^.]+\.model$/.test(setting))
    .map((setting) => basename(settings[setting]));

/** A model beside the template passes the office's check, and yet does not travel with the configuration. */
function modelNotes(next: Settings, running: Settings | undefined, supplied: readonly string[]): string[] {
  if (!running) return [];
  return [...new Set(modelsIn(next)).difference(new Set([...modelsIn(running), ...supplied]))].map(
    (name) => `${name} is new to the site. Unless the gateway has that file, send it with --model, or the trial fails.`,
  );
}

/** Renders and checks every chosen site, and says what sending would change there. It changes no gateway. */
export async function planConfigs(
  office: Asker,
  sites: ReadonlyMap<string, Partial<SiteReport>>,
  options: PlanOptions,
): Promise<SitePlan[]> {
  const configs = await renderConfigs(options);
  const ids = configs.map(({ id }) => id);
  checkPatterns('--overwrite', options.overwrite, ids, 'this push');
  const names = options.model?.map((path) => basename(path)) ?? [];
  const digests = options.model?.map((path) => hash('sha256', readUserFile(path, 32))) ?? [];
  const models = names.length > 0 ? hash('sha256', String([names, digests])) : undefined;
  return Promise.all(
    configs.map(async (config): Promise<SitePlan> => {
      const site = sites.get(config.id);
      const known = await learnAbout(office, config.id, site, options);
      if (!known.installed && known.fingerprint === config.fingerprint) {
        // Its file says what the template does, which is worth knowing when the template has moved on.
        changeRecord(options.template, config.id, ({ seen }) =>
          Object.assign(seen, { [config.fingerprint]: config.settings }),
        );
      }
      const judged = judge(config, site, known, matchesSites(options.overwrite ?? [], config.id));
      const supplied = [...names, ...Object.keys(site?.models ?? {})];
      const plan = { ...judged, notes: [...judged.notes, ...modelNotes(config.settings, known.running, supplied)] };
      const hasModels = known.record.sent.some((sent) => sent.version === site?.config && sent.models === models);
      if (!models || hasModels || plan.state === 'blocked') return { ...plan, models };
      return { ...plan, models, state: 'due', notes: [...plan.notes, `With ${names.join(', ')}.`] };
    }),
  );
}
