import { InputError } from '../../foundation/errors.ts';
import { YamlSource } from '../config/yaml-source.ts';
import type { Handover } from './handover.ts';
import { versionOf } from './release-head.ts';
import { codeVersionOf, installed } from './selection.ts';
import { filesOf } from './shelf.ts';
import { readUpdateSite, type UpdateSite } from './site.ts';
import { askForRelaunch, selectionOf } from './staging.ts';
import { abandon, changeState, readState } from './state.ts';

/** What `picket update status --json` prints. */
export interface Overview {
  /** The release confirmed last, or the installed program's version. */
  readonly active: string;
  readonly code: string;
  readonly config?: string;
  readonly models: Readonly<Record<string, string>>;
  readonly installed: string;
  readonly trial?: string;
  readonly staged?: readonly string[];
  readonly failed: readonly string[];
  /** By failed version. */
  readonly reasons: Readonly<Record<string, string>>;
}

export function overviewOf(site: UpdateSite): Overview {
  const state = readState(site);
  const selection = selectionOf(site, state, state.active);
  const newest = state.active.at(-1);
  const waiting = state.staged.filter((id) => id !== state.trial?.id).map(versionOf);
  return {
    active: newest ? versionOf(newest) : installed().version,
    code: codeVersionOf(selection),
    config: selection.config?.release.manifest.version,
    models: Object.fromEntries([...selection.models].map(([name, { release }]) => [name, release.manifest.version])),
    installed: installed().version,
    trial: state.trial && versionOf(state.trial.id),
    staged: waiting.length > 0 ? waiting : undefined,
    failed: state.failed.map(({ version }) => version),
    reasons: Object.fromEntries(state.failed.map(({ version, reason }) => [version, reason])),
  };
}

/** The released configuration and models that the agent would use, for commands that should see what it sees. */
export function releasedFor(configFile: string, note = console.error): Pick<Handover, 'config' | 'models'> | undefined {
  const source = new YamlSource(configFile);
  const site = readUpdateSite(source);
  if (!site || site.keys.length === 0) return undefined;
  const state = readState(site);
  const files = filesOf(site, selectionOf(site, state, state.active));
  if (files.config) note(`A released configuration is in use in place of ${configFile}: see "picket update status".`);
  return files;
}

export function describeOverview({ active, code, config, models, trial, staged, reasons }: Overview): string[] {
  return [
    `Active: ${active} (code ${code}, configuration ${config ?? 'as installed'})`,
    ...Object.entries(models).map(([name, version]) => `Model: ${name} ${version}`),
    ...(trial ? [`On trial: ${trial}`] : []),
    ...(staged ? [`Staged: ${staged.join(', ')}`] : []),
    ...Object.entries(reasons).map(([version, reason]) => `Failed: ${version}, because ${reason}`),
  ];
}

/** Takes back the newest release, whether it is staged, on trial or active. Returns a sentence. */
export async function rollBack(site: UpdateSite): Promise<string> {
  const [id, wasActive] = changeState(site, (state) => {
    const newest = state.staged.at(-1) ?? state.active.at(-1);
    if (!newest) throw new InputError('There is nothing to roll back: the installed program runs.');
    const isActive = state.active.includes(newest);
    abandon(state, newest, 'an operator asked for it');
    return [newest, isActive] as const;
  });
  if (wasActive) await askForRelaunch(site);
  return `Rolled back ${versionOf(id)}. Active: ${overviewOf(site).active}.`;
}
