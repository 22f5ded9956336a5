// What the office knows of each site's configuration: a file a site, in a folder beside the template.
import { existsSync, mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError, OperationError } from '../../../foundation/errors.ts';
import { readUserFile, systemReason } from '../../../foundation/files.ts';

/** Stands for the installed file where a version is expected. */
export const INSTALLED = 'installed';

const recordSchema = z.object({
  /** Oldest first. */
  sent: z
    .array(
      z.object({
        version: z.string(),
        text: z.string(),
        installedConfig: z.string().optional(),
        /** A digest of the models that went with it. */
        models: z.string().optional(),
        /** The version that the site ran when this was sent; or `installed`. */
        replaces: z.string().default(INSTALLED),
        /** For a revert: the version whose text this is, or `installed`. */
        restores: z.string().optional(),
        /** Why it was refused, rolled back or never delivered. It is then no history, but its version stays taken. */
        failed: z.string().optional(),
      }),
    )
    .default([]),
  /** Versions up to this one were taken back by the `revert` order, and wait no longer. */
  withdrawn: z.string().optional(),
  /** The texts from `fleet render`, by fingerprint, oldest first. */
  rendered: z.record(z.string(), z.string()).default({}),
  /** Masked settings that the gateway gave: of installed files by fingerprint, and of releases by version. */
  seen: z.record(z.string(), z.record(z.string(), z.string())).default({}),
});

export type SiteRecord = z.infer<typeof recordSchema>;
export type Sent = SiteRecord['sent'][number];

export const ledgerOf = (template: string): string => `${template.replace(/\.ya?ml$/i, '')}.ledger`;

const pathOf = (template: string, id: string): string => join(ledgerOf(template), `${id}.json`);

export function recordedSites(template: string): string[] {
  const names = existsSync(ledgerOf(template)) ? readdirSync(ledgerOf(template)) : [];
  return names.filter((name) => name.endsWith('.json')).map((name) => name.slice(0, -'.json'.length));
}

export function readRecord(template: string, id: string): SiteRecord {
  const path = pathOf(template, id);
  const text = existsSync(path) ? readUserFile(path, 256).toString() : '{}';
  try {
    return recordSchema.parse(JSON.parse(text));
  } catch {
    throw new InputError(`${path} is damaged. Restore it, or remove it and lose that site's earlier configurations.`);
  }
}

/** The texts may hold secrets, so only their owner can read them. */
export function changeRecord(template: string, id: string, change: (record: SiteRecord) => void): void {
  const record = readRecord(template, id);
  change(record);
  const path = pathOf(template, id);
  try {
    mkdirSync(ledgerOf(template), { recursive: true, mode: 0o700 });
    writeFileSync(`${path}.${process.pid}`, JSON.stringify(record, null, 1), { mode: 0o600, flush: true });
    renameSync(`${path}.${process.pid}`, path);
  } catch (error) {
    throw new OperationError(`Cannot write ${path}: ${systemReason(error)}.`);
  }
}
