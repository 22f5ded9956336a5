// The unpacked releases: a folder for each, holding its signed head and its files.

import { createHash } from 'node:crypto';
import {
  createReadStream,
  createWriteStream,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createBrotliDecompress } from 'node:zlib';
import { InputError } from '../../foundation/errors.ts';
import { flush } from '../flush.ts';
import type { Handover } from './handover.ts';
import type { PublicKey } from './keys.ts';
import type { Part } from './manifest.ts';
import { type Release, verifyHead } from './release-head.ts';
import type { Selection, Supply } from './selection.ts';
import type { UpdateSite } from './site.ts';
import type { UpdateState } from './state.ts';

const shelfOf = (site: UpdateSite): string => join(site.folder, 'releases');

function pathOf(site: UpdateSite, id: string, { kind, name }: Part): string {
  return join(shelfOf(site), id, kind, name);
}

export function filesOf(
  site: UpdateSite,
  selection: Selection,
): Pick<Handover, 'bundle' | 'config' | 'models'> & { binary?: string } {
  const path = ({ release, part }: Supply): string => pathOf(site, release.id, part);
  const { binary, bundle, config, models } = selection;
  return {
    binary: binary && path(binary),
    bundle: bundle && path(bundle),
    config: config && path(config),
    models: Object.fromEntries([...models].map(([name, supply]) => [name, path(supply)])),
  };
}

/** `current` keys may sign a new release. What is already on the shelf may also be signed by one revoked since. */
export function trustedKeys(site: UpdateSite, { rotations }: UpdateState): { current: PublicKey[]; ever: PublicKey[] } {
  const ever = [...site.keys];
  let current = [...site.keys];
  for (const head of rotations) {
    try {
      const { trust, revoke } = verifyHead(Buffer.from(head, 'base64'), current).manifest;
      ever.push(...trust);
      current = [...current, ...trust].filter((key) => !revoke.includes(key));
    } catch {
      // The key that signed this rotation has been taken out of the configuration, and its word goes with it.
    }
  }
  return { current, ever };
}

export function shelvedRelease(site: UpdateSite, state: UpdateState, id: string): Release {
  const release = verifyHead(readFileSync(join(shelfOf(site), id, 'head')), trustedKeys(site, state).ever);
  if (release.id !== id) throw new InputError('Another release stands in its place.');
  return release;
}

async function sha256Of(path: string, range?: { start: number; end: number }): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path, range), hash);
  return hash.digest('hex');
}

export async function verifyPart(site: UpdateSite, id: string, part: Part): Promise<void> {
  if ((await sha256Of(pathOf(site, id, part))) !== part.sha256)
    throw new InputError(`Its ${part.name} is damaged or altered.`);
}

/** Checks every byte of the file before it unpacks any. The folder counts only once the state names it. */
export async function shelve(site: UpdateSite, file: string, { id, manifest, head }: Release): Promise<void> {
  let start = head.length;
  const ranges = manifest.parts.map(({ packedSize }) => {
    start += packedSize;
    return { start: start - packedSize, end: start - 1 };
  });
  for (const [index, part] of manifest.parts.entries()) {
    if ((await sha256Of(file, ranges[index])) !== part.packedSha256) {
      throw new InputError(`Its ${part.name} does not match the signed hash: the file is damaged or altered.`);
    }
  }
  const folder = join(shelfOf(site), id);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const [index, part] of manifest.parts.entries()) {
    const path = pathOf(site, id, part);
    mkdirSync(dirname(path), { recursive: true });
    const output = createWriteStream(path, { mode: part.kind === 'binary' ? 0o750 : 0o640, flush: true });
    await pipeline(createReadStream(file, ranges[index]), createBrotliDecompress(), output);
    await verifyPart(site, id, part);
    flush(dirname(path));
  }
  writeFileSync(join(folder, 'head'), head, { flush: true });
  for (const path of [folder, shelfOf(site), site.folder]) flush(path);
}

/** Removes the folders that the state does not name. The caller holds the staging lock. */
export function clearShelf(site: UpdateSite, { active, previous, staged }: UpdateState): void {
  for (const id of existsSync(shelfOf(site)) ? readdirSync(shelfOf(site)) : []) {
    if (![...active, ...previous, ...staged].includes(id))
      rmSync(join(shelfOf(site), id), { recursive: true, force: true });
  }
}
