import { isDeepStrictEqual } from 'node:util';
import { baselineOf, installedFile, isEdited, notesIn } from './local-edit.ts';
import type { UpdateSite } from './site.ts';
import { selectionOf } from './staging.ts';
import { changeState, readState } from './state.ts';

/** Gives a function to call now and then, which journals each edit to the installed file once. */
export function editWatch(site: UpdateSite, report: (type: string, message: string) => void): () => void {
  let seen: unknown;
  return () => {
    const file = site.configFile && installedFile(site.configFile, site.gateway);
    if (!file || file === seen) return;
    seen = file;
    const state = readState(site);
    const notes = notesIn(state);
    const released = selectionOf(site, state, state.active).config?.release;
    const reportedEdit = isEdited(file, notes, released) ? file.fingerprint : undefined;
    if (reportedEdit && reportedEdit !== notes.reportedEdit) {
      const effect = released ? `, to no effect while configuration ${released.manifest.version} is in use` : '';
      report('config.edited', `The installed configuration file was edited at the site${effect}`);
    }
    const noted = { baseline: baselineOf(file, notes, released), reportedEdit };
    if (!isDeepStrictEqual([noted.baseline, reportedEdit], [notes.baseline, notes.reportedEdit]))
      changeState(site, (now) => Object.assign(now, noted));
  };
}
