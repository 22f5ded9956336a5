import { fstatSync, readFileSync, statSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { InputError, messageOf } from './errors.ts';

/** `permission denied` rather than `EACCES: permission denied, open '...'`. */
export function systemReason(error: unknown): string {
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? messageOf(error);
}

/**
 * The descriptor by which this process already writes to `path`, as with `/dev/stdout` after `>> log`. Opening that
 * name afresh, or renaming over it, would destroy what the file holds.
 */
export function descriptorOf(path: string): number | undefined {
  return [Number(/\/fd\/(\d+)$/.exec(path)?.[1] ?? 1), 2].find((descriptor) => {
    try {
      const [named, open] = [statSync(path), fstatSync(descriptor)];
      return named.dev === open.dev && named.ino === open.ino;
    } catch {
      return false;
    }
  });
}

/** Reads a whole file that the user named, refusing what is not a file or is larger than `mostMiB`. */
export function readUserFile(path: string, mostMiB: number): Buffer {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > mostMiB * 2 ** 20) throw new Error(`it is larger than the limit of ${mostMiB} MiB`);
    return readFileSync(path);
  } catch (error) {
    throw new InputError(`Cannot read ${path}: ${systemReason(error)}.`);
  }
}
