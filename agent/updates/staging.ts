import { statfsSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { isSea } from 'node:sea';
import { formatBytes } from '../../foundation/byte-size.ts';
import { InputError, OperationError } from '../../foundation/errors.ts';
import { askAgent } from '../control/socket.ts';
import { installedFile, notesIn } from './local-edit.ts';
import { isNewer, MOST_PART_BYTES, MOST_RELEASE_BYTES } from './manifest.ts';
import { MOST_HEAD_BYTES, type Release, verifyHead } from './release-head.ts';
import { runtimeOf, type Selection, select, versionInUse } from './selection.ts';
import { clearShelf, shelve, shelvedRelease, trustedKeys } from './shelf.ts';
import type { UpdateSite } from './site.ts';
import { changeState, readState, takeLock, type UpdateState } from './state.ts';

/** Unpacking must leave the store room to go on. */
const SPARE_BYTES = 20e6;
const MOST_REFUSALS = 3;

/** What these releases would select. One that does not verify is the launcher's to drop. */
export function selectionOf(site: UpdateSite, state: UpdateState, ids: readonly string[]): Selection {
  return select(
    ids.flatMap((id) => {
      try {
        return shelvedRelease(site, state, id);
      } catch {
        return [];
      }
    }),
  );
}

function objection({ id, manifest, head, size }: Release, site: UpdateSite, state: UpdateState): string | undefined {
  const { version, gateways, arch, runtime, parts, trust, revoke } = manifest;
  if (gateways && !gateways.includes(site.gateway))
    return `is addressed to ${gateways.join(', ')}, and this gateway is ${site.gateway}`;
  if (arch !== 'any' && arch !== process.arch)
    return `is for the architecture ${arch}, and this gateway is ${process.arch}`;
  if (size > MOST_RELEASE_BYTES || parts.some((part) => part.size > MOST_PART_BYTES[part.kind])) return 'is too large';
  const failure = state.failed.find((failed) => failed.version === version);
  if (failure) return `has already failed here (${failure.reason}). Give the mended one a new version`;
  if (state.active.includes(id)) return 'is already active';

  const selection = selectionOf(site, state, [...state.active, ...state.staged.filter((other) => other !== id)]);
  for (const part of parts) {
    const inUse = versionInUse(selection, part);
    if (inUse && !isNewer(version, inUse))
      return `is older than, or the same as, the ${part.name} in use, which is ${inUse}`;
  }
  const kinds = parts.map(({ kind }) => kind);
  if (kinds.includes('bundle') && !kinds.includes('binary')) {
    if (!isSea() && !selection.binary)
      return 'holds only code, which needs the executable, not the npm package. Release --binary';
    if (runtime !== runtimeOf(selection))
      return `needs the runtime "${runtime}", and this gateway has "${runtimeOf(selection)}". Release --binary`;
  }
  if (state.rotations.includes(head.toString('base64'))) return 'is already active';
  const remaining = [...trustedKeys(site, state).current, ...trust].filter((key) => !revoke.includes(key));
  return remaining.length === 0 ? 'would leave no trusted key. Add --trust' : undefined;
}

/** The office may have signed long ago, for a site that was offline. */
function refuseOverEdit(
  { manifest: { version, installedConfig } }: Release,
  site: UpdateSite,
  state: UpdateState,
): void {
  if (!installedConfig || !site.configFile) return;
  if (installedFile(site.configFile, site.gateway).fingerprint === installedConfig) return;
  const reason = 'refused: the installed file was edited at the site';
  const { refused } = notesIn(state);
  if (!refused.some((other) => other.version === version))
    changeState(site, (now) =>
      Object.assign(now, { refused: [...refused, { version, reason }].slice(-MOST_REFUSALS) }),
    );
  throw new InputError(`Release ${version} was ${reason}. "picket fleet push --dry-run" shows how.`);
}

/** Judges a release by the start of its file, so that an unwanted one is not even fetched. Throws the reason. */
export function admitRelease(head: Buffer, site: UpdateSite): Release {
  if (site.keys.length === 0) throw new InputError('Updates are off: the configuration has no updates.trustedKeys.');
  const state = readState(site);
  const release = verifyHead(head, trustedKeys(site, state).current);
  const reason = objection(release, site, state);
  if (reason) throw new InputError(`Release ${release.manifest.version} ${reason}.`);
  refuseOverEdit(release, site, state);
  return release;
}

async function admitFile(path: string, site: UpdateSite): Promise<Release> {
  await using file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(MOST_HEAD_BYTES), 0, MOST_HEAD_BYTES, 0);
  const release = admitRelease(buffer.subarray(0, bytesRead), site);
  const { size } = await file.stat();
  if (size === release.size) return release;
  throw new InputError(
    `It has ${size} bytes where its signed manifest says ${release.size}: it is cut short or altered.`,
  );
}

/** Verifies and unpacks a release, and asks a running agent to start its trial. */
export async function stageRelease(
  path: string,
  site: UpdateSite,
): Promise<{ version: string; isAgentRunning: boolean }> {
  const release = await admitFile(path, site);
  let unlock: () => void;
  try {
    unlock = takeLock(site, 'staging', 100);
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'SQLITE_BUSY'
      ? new OperationError('Another release is being staged. Try again.')
      : error;
  }
  try {
    if (!readState(site).staged.includes(release.id)) {
      clearShelf(site, readState(site));
      const needed = release.manifest.parts.reduce((sum, { size }) => sum + size, SPARE_BYTES);
      const { bavail, bsize } = statfsSync(site.folder);
      if (bavail * bsize < needed)
        throw new OperationError(`The release needs ${formatBytes(needed)} free in ${site.folder}.`);
      await shelve(site, path, release);
      changeState(site, (state) => {
        state.staged.push(release.id);
        // A configuration that is let in settles those that were not.
        if (release.manifest.parts.some(({ kind }) => kind === 'config')) state.refused = undefined;
      });
    }
  } finally {
    unlock();
  }
  return { version: release.manifest.version, isAgentRunning: await askForRelaunch(site) };
}

/** False if no agent answers. The next start then does the same. */
export async function askForRelaunch({ dataDir }: UpdateSite): Promise<boolean> {
  return (await askAgent(dataDir, 'relaunch').catch(() => undefined)) !== undefined;
}
