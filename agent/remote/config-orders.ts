// The signed orders that concern the configuration.
import { SECOND } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { loadConfig } from '../config/config.ts';
import { type Settings, summarise } from '../config/settings.ts';
import { readYamlDocument } from '../config/yaml-document.ts';
import { installedFile } from '../updates/local-edit.ts';
import { REVERTED } from '../updates/refusal.ts';
import { suppliesOf } from '../updates/selection.ts';
import { filesOf, shelvedRelease } from '../updates/shelf.ts';
import type { UpdateSite } from '../updates/site.ts';
import { askForRelaunch, selectionOf } from '../updates/staging.ts';
import { changeState, readState } from '../updates/state.ts';

const LINK_SETTING = /^uplinks\.[^.]+\.(type|url|username|password|ca|cert|key|clientId|protocol)$/;

function located(site: UpdateSite | undefined): UpdateSite & { configFile: string } {
  if (!site?.configFile) throw new InputError('Updates are off at this gateway.');
  return { ...site, configFile: site.configFile };
}

/** Secrets are masked here, so none crosses the broker. */
export function tellSettings(updates: UpdateSite | undefined): object {
  const site = located(updates);
  const state = readState(site);
  const selection = selectionOf(site, state, state.active);
  const { config } = filesOf(site, selection);
  const version = selection.config?.release.manifest.version;
  const released = config && { version, settings: summarise(readYamlDocument(config), site.gateway).settings };
  return { installed: installedFile(site.configFile, site.gateway), released };
}

/** How each MQTT uplink reaches its broker. */
function linksOf(settings: Settings): string[] {
  const entries = Object.entries(settings).filter(([setting]) => LINK_SETTING.test(setting));
  return [...Map.groupBy(entries, ([setting]) => setting.split('.')[1])]
    .filter(([name]) => settings[`uplinks.${name}.type`]?.toLowerCase() === 'mqtt')
    .map(([, link]) => String(link.map(([setting, value]) => `${setting.split('.')[2]}=${value}`).sort()));
}

/** Returns to the installed file. There is no trial to undo that, so it must load, and keep the way to the office. */
export function revertToInstalled(updates: UpdateSite | undefined, fields: Readonly<Record<string, unknown>>): string {
  const site = located(updates);
  const version = changeState(site, (state) => {
    const selection = selectionOf(site, state, state.active);
    const { config, models } = filesOf(site, selection);
    if (state.staged.length > 0) throw new InputError('A release is staged or on trial. Try again when it is over.');
    if (!config) return undefined;
    const installed = installedFile(site.configFile, site.gateway);
    if (installed.fingerprint !== fields.installedConfig)
      throw new InputError('The installed file was edited since the office accepted it.');
    const holders = state.active
      .map((id) => shelvedRelease(site, state, id))
      .filter(({ manifest }) => manifest.parts.some(({ kind }) => kind === 'config'));
    const isHolder = (id: string): boolean => holders.some((holder) => holder.id === id);
    const mixed = suppliesOf(selection).find(({ release, part }) => part.kind !== 'config' && isHolder(release.id));
    if (mixed) {
      const { release, part } = mixed;
      throw new InputError(
        `Release ${release.manifest.version} also supplies ${part.name}. Push the old settings instead.`,
      );
    }
    try {
      loadConfig(site.configFile, { models });
    } catch {
      throw new InputError('The installed file has mistakes. Push the old settings instead.');
    }
    const links = linksOf(installed.settings);
    if (!linksOf(summarise(readYamlDocument(config), site.gateway).settings).every((link) => links.includes(link)))
      throw new InputError(
        'The installed file reaches the broker another way. Push the old settings: they get a trial.',
      );

    state.active = state.active.filter((id) => !isHolder(id));
    state.previous = state.active;
    // Or a copy that still waits in the broker would be taken again.
    for (const { manifest } of holders) state.failed.push({ version: manifest.version, reason: REVERTED });
    return selection.config?.release.manifest.version;
  });
  if (!version) return 'The installed file is already in use';
  // The reply goes first.
  setTimeout(() => void askForRelaunch(site), SECOND).unref();
  return `Configuration ${version} was reverted to the installed file`;
}
