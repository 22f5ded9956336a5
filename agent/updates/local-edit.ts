// Tells whether someone at the site has changed the installed file since the office last accepted it.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../foundation/errors.ts';
import { readUserFile } from '../../foundation/files.ts';
import { type Summary, stampIn, summarise } from '../config/settings.ts';
import { readYamlDocument } from '../config/yaml-document.ts';
import type { Release } from './release-head.ts';
import type { UpdateState } from './state.ts';

/** What this keeps in the state of updates. */
const notesSchema = z.object({
  /** Unlike `failed`, this bars nothing. */
  refused: z.array(z.object({ version: z.string(), reason: z.string() })).catch([]),
  /** What the file is compared with where neither a manifest nor its own stamp says. */
  baseline: z.object({ fingerprint: z.string(), release: z.string().optional() }).optional().catch(undefined),
  /** The fingerprint of the edit that has been journalled. */
  reportedEdit: z.string().optional().catch(undefined),
});

export type Notes = z.infer<typeof notesSchema>;

export const notesIn = (state: UpdateState): Notes => notesSchema.parse(state);

export interface InstalledFile extends Summary {
  readonly stamp?: string;
}

/** The fingerprint of a file that is missing, or is not YAML. */
const UNREADABLE = '0'.repeat(16);

/** Changes when the file does. */
export function revisionOf(file: string): string {
  try {
    const { ino, size, ctimeNs } = statSync(file, { bigint: true });
    return [file, ino, size, ctimeNs].join();
  } catch {
    return file;
  }
}

let last: { revision: string; installed: InstalledFile } | undefined;

export function installedFile(file: string, gateway: string): InstalledFile {
  const revision = revisionOf(resolve(file)) + gateway;
  if (last?.revision === revision) return last.installed;
  let installed: InstalledFile = { settings: {}, fingerprint: UNREADABLE };
  try {
    const bytes = readUserFile(file, 4);
    installed = { ...summarise(readYamlDocument(file), gateway), stamp: stampIn(bytes.toString()) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  last = { revision, installed };
  return installed;
}

/** Undefined for a hand-written file that no release has replaced: the office has accepted nothing of it yet. */
export function isEdited(file: InstalledFile, { baseline }: Notes, released?: Release): boolean | undefined {
  const noted = baseline?.release === released?.id ? baseline?.fingerprint : undefined;
  const accepted = (released ? released.manifest.installedConfig : file.stamp) ?? noted;
  return accepted === undefined ? undefined : accepted !== file.fingerprint;
}

/** What to remember, so that an edit is seen under a release that names no fingerprint, or if it removes the stamp. */
export function baselineOf(file: InstalledFile, { baseline }: Notes, released?: Release): Notes['baseline'] {
  if (!released) return file.stamp ? { fingerprint: file.stamp } : baseline;
  if (released.manifest.installedConfig || baseline?.release === released.id) return baseline;
  return { fingerprint: file.fingerprint, release: released.id };
}
