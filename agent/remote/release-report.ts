import { installedFile, isEdited, notesIn, revisionOf } from '../updates/local-edit.ts';
import { overviewOf } from '../updates/overview.ts';
import type { UpdateSite } from '../updates/site.ts';
import { selectionOf } from '../updates/staging.ts';
import { readState } from '../updates/state.ts';
import type { ReleaseReport } from './report.ts';

const MOST_FAILURES = 5;
const MOST_REASON = 400;

let last: { revision: string; report: ReleaseReport } | undefined;

function compose(site: UpdateSite, configFile: string): ReleaseReport {
  const state = readState(site);
  const notes = notesIn(state);
  const { config, models, trial, staged } = overviewOf(site);
  const file = installedFile(configFile, site.gateway);
  const failures = [...state.failed.slice(-MOST_FAILURES), ...notes.refused];
  const reasons = failures.map(({ version, reason }) => [version, reason.slice(0, MOST_REASON)]);
  return {
    config,
    models: Object.keys(models).length > 0 ? models : undefined,
    trial,
    staged,
    failed: reasons.length > 0 ? Object.fromEntries(reasons) : undefined,
    installedConfig: file.fingerprint,
    edited: isEdited(file, notes, selectionOf(site, state, state.active).config?.release),
    arch: process.arch,
  };
}

/** Costs two `stat` calls while nothing changes. Empty where updates are off. */
export function releaseReport(site: UpdateSite | undefined, configFile: string): ReleaseReport {
  if (!site || site.keys.length === 0) return {};
  const revision = revisionOf(`${site.folder}/state.json`) + revisionOf(configFile);
  try {
    if (last?.revision !== revision) last = { revision, report: compose(site, configFile) };
  } catch {
    // A disk that cannot be read must not silence the status that would tell of it.
  }
  return last?.report ?? {};
}
