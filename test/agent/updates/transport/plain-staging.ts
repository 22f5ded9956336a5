// Stands in for staging, so that these tests need no keys. test/e2e/update-transport.test.ts sends real releases.
import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../../../foundation/errors.ts';
import { scratchFolder } from '../../../rigs/picket.ts';

const hashOf = (bytes) => createHash('sha256').update(bytes).digest('hex');

export function makeRelease(size, version = '1.0.0') {
  const body = randomBytes(size - 200);
  return Buffer.concat([Buffer.from(JSON.stringify({ size, version, hash: hashOf(body) }).padEnd(200)), body]);
}

export function damaged(release) {
  const copy = Buffer.from(release);
  copy[copy.length - 1] ^= 1;
  return copy;
}

export function admitRelease(head, site) {
  if (!head.toString('utf8', 0, 8).startsWith('{"size"')) throw new InputError('It is not signed.');
  const manifest = JSON.parse(head.toString('utf8', 0, 200));
  if (site.staged.includes(manifest.version)) throw new InputError('It is not newer.');
  return { id: manifest.hash, size: manifest.size, manifest };
}

export async function stageRelease(path, site) {
  const release = readFileSync(path);
  const { manifest } = admitRelease(release, site);
  if (hashOf(release.subarray(200)) !== manifest.hash) throw new InputError('It is damaged.');
  site.staged.push(manifest.version);
  return manifest;
}

export function makeReceiver() {
  const site = { gateway: 'ps-1', folder: scratchFolder(), staged: [] };
  const reports = [];
  return {
    site,
    reports,
    report: (_type, message) => void reports.push(message),
    /** The length of each release on disk. */
    stored: () =>
      readdirSync(site.folder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile() && entry.name !== 'note.json')
        .map((entry) => statSync(join(entry.parentPath, entry.name), { throwIfNoEntry: false })?.size),
  };
}

export function saved(release) {
  const file = join(scratchFolder(), 'release');
  writeFileSync(file, release);
  return file;
}
