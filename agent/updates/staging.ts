import { open } from 'node:fs/promises';
import { isSea } from 'node:sea';
import { InputError, OperationError } from '../../foundation/errors.ts';
import { askAgent } from '../control/socket.ts';
import { installedFile, notesIn } from './local-edit.ts';
import { isNewer, MOST_PART_BYTES, MOST_RELEASE_BYTES } from './manifest.ts';
import { Ground, REFUSED, Unwanted } from './refusal.ts';
import { MOST_HEAD_BYTES, type Release, verifyHead } from './release-head.ts';
import { checkRoom } from './room.ts';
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

function checkWanted({ id, manifest, head, size }: Release, site: UpdateSite, state: UpdateState): void {
  const { version, gateways, arch, runtime, parts, trust, revoke } = manifest;
  function refuse(reason: string, ground: number = Ground.faulty): never {
    throw new Unwanted(`Release ${version} ${reason}.`, ground);
  }
  if (gateways && !gateways.includes(site.gateway))
    refuse(`is addressed to ${gateways.join(', ')}, and this gateway is ${site.gateway}`);
  if (arch !== 'any' && arch !== process.arch)
    refuse(`is for the architecture ${arch}, and this gateway is ${process.arch}`, Ground.unsuited);
  if (size > MOST_RELEASE_BYTES || parts.some((part) => part.size > MOST_PART_BYTES[part.kind])) refuse('is too large');
  const failure = state.failed.find((failed) => failed.version === version);
  if (failure) refuse(`has already failed here (${failure.reason}). Give the mended one a new version`);
  if (state.active.includes(id)) refuse('is already active', Ground.active);

  const selection = selectionOf(site, state, [...state.active, ...state.staged.filter((other) => other !== id)]);
  for (const part of parts) {
    const inUse = versionInUse(selection, part);
    if (inUse && !isNewer(version, inUse))
      refuse(`is older than, or the same as, the ${part.name} in use, which is ${inUse}`, Ground.unsuited);
  }
  const kinds = parts.map(({ kind }) => kind);
  if (kinds.includes('bundle') && !kinds.includes('binary')) {
    if (!isSea() && !selection.binary)
      refuse('holds only code, which needs the executable, not the npm package. Release --binary', Ground.unsuited);
    const own = runtimeOf(selection);
    if (runtime !== own)
      refuse(`needs the runtime "${runtime}", and this gateway has "${own}". Release --binary`, Ground.unsuited);
  }
  if (state.rotations.includes(head.toString('base64'))) refuse('is already active', Ground.active);
  const remaining = [...trustedKeys(site, state).current, ...trust].filter((key) => !revoke.includes(key));
  if (remaining.length === 0) refuse('would leave no trusted key. Add --trust');
}

/** Lists a release that never ran in the report's `failed`. */
export function noteRefusal(site: UpdateSite, version: string, reason: string): void {
  changeState(site, (state) => {
    const { refused } = notesIn(state);
    if (!refused.some((other) => other.version === version))
      state.refused = [...refused, { version, reason: REFUSED + reason }].slice(-MOST_REFUSALS);
  });
}

/** The office may have signed long ago, for a site that was offline. */
function refuseOverEdit({ manifest: { version, installedConfig } }: Release, site: UpdateSite): void {
  if (!installedConfig || !site.configFile) return;
  if (installedFile(site.configFile, site.gateway).fingerprint === installedConfig) return;
  const reason = 'the installed file was edited at the site';
  noteRefusal(site, version, reason);
  throw new Unwanted(
    `Release ${version} was refused: ${reason}. "picket fleet push --dry-run" shows how.`,
    Ground.edited,
  );
}

/** Judges a release by the start of its file, so that an unwanted one is not even fetched. Throws the reason. */
export function admitRelease(head: Buffer, site: UpdateSite): Release {
  if (site.keys.length === 0) throw new InputError('Updates are off: the configuration has no updates.trustedKeys.');
  const state = readState(site);
  const release = verifyHead(head, trustedKeys(site, state).current);
  checkWanted(release, site, state);
  refuseOverEdit(release, site);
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
      checkRoom(site.folder, needed);
      await shelve(site, path, release);
      changeState(site, (state) => {
        state.staged.push(release.id);
        // A release that is let in settles its own refusal, and a configuration settles them all.
        const { version, parts } = release.manifest;
        const others = notesIn(state).refused.filter((other) => other.version !== version);
        state.refused = parts.some(({ kind }) => kind === 'config') ? undefined : others;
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
