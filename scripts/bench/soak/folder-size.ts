import { readdirSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { fileBytes } from '../../../agent/store/database.ts';

export interface FolderSize {
  readonly bytes: number;
  /** By the name of each file or folder directly in it. */
  readonly parts: ReadonlyMap<string, number>;
}

export function sizeOf(folder: string): FolderSize {
  const parts = new Map<string, number>();
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const path = join(entry.parentPath, entry.name);
    const [name] = relative(folder, path).split(sep);
    parts.set(name, (parts.get(name) ?? 0) + fileBytes(path));
  }
  return { bytes: [...parts.values()].reduce((sum, bytes) => sum + bytes, 0), parts };
}

export const larger = (one: FolderSize, other: FolderSize): FolderSize => (other.bytes > one.bytes ? other : one);

/** Leaves out the parts that round to nothing. */
export function describeSize({ bytes, parts }: FolderSize): string {
  const megabytes = (size: number): string => (size / 1e6).toFixed(1);
  const large = [...parts].filter(([, size]) => size >= 0.05e6).sort(([, one], [, other]) => other - one);
  return `${megabytes(bytes)} MB: ${large.map(([name, size]) => `\`${name}\` ${megabytes(size)}`).join(', ')}`;
}
