import { randomUUID } from 'node:crypto';
import { accessSync, constants, realpathSync, type Stats, statSync, writeFileSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InputError, OperationError } from '../../foundation/errors.ts';
import { descriptorOf, systemReason } from '../../foundation/files.ts';

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** Before any long work: refuses a place that cannot be written, or that is one of the inputs under any name. */
export function checkOutput(option: string, path: string, inputs: readonly string[]): void {
  const existing = statOf(path);
  if (path === '' || path.endsWith('/') || existing?.isDirectory()) {
    throw new InputError(`${option} "${path}" is a folder. Name a file.`);
  }
  if (existing && !existing.isFile()) return;
  const isSame = (other?: Stats): boolean => !!existing && other?.dev === existing.dev && other.ino === existing.ino;
  const input = inputs.find((candidate) => isSame(statOf(candidate)));
  if (input) throw new InputError(`${option} ${path} would overwrite the input ${input}. Choose another name.`);
  if (descriptorOf(path) !== undefined) return;
  try {
    accessSync(`${dirname(path)}/`, constants.W_OK);
  } catch (error) {
    throw new InputError(`${option} ${path} cannot be written: ${systemReason(error)}.`);
  }
}

/**
 * The file appears whole or not at all; an earlier one stays until then. A pipe, a device or a file that the shell
 * opened is simply written to.
 */
export async function writeWhole(path: string, contents: Uint8Array | Iterable<string | Uint8Array>): Promise<void> {
  const existing = statOf(path);
  const target = existing?.isFile() ? realpathSync(path) : path;
  const draft = `${dirname(target)}/.picket-${randomUUID()}.tmp`;
  try {
    if (existing && !existing.isFile()) return await writeFile(path, contents);
    const descriptor = descriptorOf(path);
    if (descriptor !== undefined) {
      for (const chunk of contents instanceof Uint8Array ? [contents] : contents) writeFileSync(descriptor, chunk);
      return;
    }
    await writeFile(draft, contents, { flag: 'wx', flush: true, mode: existing?.mode });
    await rename(draft, target);
  } catch (error) {
    await rm(draft, { force: true });
    throw new OperationError(`Cannot write ${path}: ${systemReason(error)}.`);
  }
}
