// The executable carries its native addons as assets, but the system can load a library only from a file.
import {
  closeSync,
  constants,
  fstatSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { getRawAsset, isSea } from 'node:sea';
import { messageOf, OperationError } from '../foundation/errors.ts';

export type AddonName = 'sqlite' | 'serialport';

const loaded = new Map<AddonName, object>();
let addonFolder: string | undefined;

/** Keeps unpacked addons in `folder` from one start to the next. Nothing is written until an addon is needed. */
export function useAddonFolder(folder: string): void {
  addonFolder = folder;
}

/** better-sqlite3's `nativeBinding` option. It takes a loaded addon, although its typings admit only a path. */
export function sqliteBinding(): string | undefined {
  return isSea() ? (loadAddon('sqlite') as unknown as string) : undefined;
}

/** Works only inside the executable. */
export function loadAddon(name: AddonName): object {
  const addon = loaded.get(name) ?? unpackAndLoad(name);
  loaded.set(name, addon);
  return addon;
}

function unpackAndLoad(name: AddonName): object {
  const bytes = new Uint8Array(getRawAsset(name) as ArrayBuffer);
  const file = `${name}.node`;
  const kept = addonFolder;
  // Any of these may be missing, full, read-only or mounted noexec.
  const temporary = [tmpdir(), '/dev/shm', '/var/tmp', process.env.HOME, dirname(process.execPath)];
  const attempts = [
    ...(kept ? [() => loadKeptCopy(join(kept, file), bytes)] : []),
    ...temporary.flatMap((parent) => (parent ? [() => loadTemporaryCopy(parent, file, bytes)] : [])),
  ];
  const failures: string[] = [];
  for (const attempt of attempts) {
    try {
      return attempt();
    } catch (error) {
      failures.push(`  ${messageOf(error)}`);
    }
  }
  throw new OperationError(
    `Cannot load the ${name} library:\n${failures.join('\n')}\n` +
      'Set TMPDIR to a folder that is writable and not mounted noexec. Picket needs glibc 2.34 or later.',
  );
}

function loadKeptCopy(path: string, bytes: Uint8Array): object {
  const folder = dirname(path);
  // Under sudo, leave nothing in the service's data folder that the service could not replace.
  const parent = statSync(dirname(folder), { throwIfNoEntry: false });
  if (parent && parent.uid !== process.geteuid?.()) throw new Error(`${dirname(folder)} belongs to another user`);
  mkdirSync(folder, { recursive: true, mode: 0o755 });
  let descriptor: number;
  try {
    descriptor = openVerified(path, bytes);
  } catch {
    // Missing, damaged, or left by another version.
    replaceFile(path, bytes);
    descriptor = openVerified(path, bytes);
  }
  return loadLibrary(path, descriptor);
}

/** Renaming spares any process that has the old file mapped. */
function replaceFile(path: string, bytes: Uint8Array): void {
  const partial = `${path}.${process.pid}.part`;
  try {
    writeFileSync(partial, bytes, { mode: 0o500, flag: 'wx' });
    renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true });
  }
}

function loadTemporaryCopy(parent: string, file: string, bytes: Uint8Array): object {
  const folder = mkdtempSync(join(parent, 'picket-'));
  const path = join(folder, file);
  try {
    replaceFile(path, bytes);
    return loadLibrary(path, openVerified(path, bytes));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function openVerified(path: string, bytes: Uint8Array): number {
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(descriptor);
    if (!onlyWeCanWrite(stats)) throw new Error(`${path}: another user can change it`);
    if (stats.size !== bytes.length || !startsWith(descriptor, bytes)) throw new Error(`${path}: it is damaged`);
    return descriptor;
  } catch (error) {
    closeSync(descriptor);
    throw error;
  }
}

/** Loads through the descriptor that was checked, so the file cannot be swapped between the check and the load. */
function loadLibrary(path: string, descriptor: number): object {
  const module = { exports: {} };
  try {
    // The descriptor stays open: the loader knows a library by its path, so the number must not be used again.
    process.dlopen(module, `/proc/self/fd/${descriptor}`);
    return module.exports;
  } catch (error) {
    closeSync(descriptor);
    throw new Error(`${path}: ${messageOf(error)}`);
  }
}

function onlyWeCanWrite({ uid, mode }: Stats): boolean {
  return uid === process.geteuid?.() && (mode & (constants.S_IWGRP | constants.S_IWOTH)) === 0;
}

function startsWith(descriptor: number, bytes: Uint8Array): boolean {
  const chunk = Buffer.allocUnsafe(64 * 1024);
  for (let offset = 0; offset < bytes.length; offset += chunk.length) {
    const length = readSync(descriptor, chunk, 0, chunk.length, offset);
    if (!chunk.subarray(0, length).equals(bytes.subarray(offset, offset + chunk.length))) return false;
  }
  return true;
}
