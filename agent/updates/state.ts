import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { flush } from '../flush.ts';
import { connect } from '../store/database.ts';
import { versionOf } from './release-head.ts';
import type { UpdateSite } from './site.ts';

const MOST_REMEMBERED = 200;
const ids = z.array(z.string().regex(/^[\d.]+-[0-9a-f]+$/));
const names = z.array(z.string()).default([]);

/** Releases of every age read and write this, so it keeps the keys that it does not know. */
const stateSchema = z.looseObject({
  /** The confirmed releases that still supply something, oldest first. */
  active: ids.default([]),
  previous: ids.default([]),
  staged: ids.default([]),
  /** The first staged release is being tried. Found at a start, it means that the trial was cut short. */
  trial: z.looseObject({ id: z.string(), pid: z.number().optional() }).optional(),
  failed: z.array(z.looseObject({ version: z.string(), reason: z.string() })).default([]),
  /** The signed heads, in base64, of the confirmed releases that changed the trusted keys. */
  rotations: names,
  /** Starts of a release's code in a row that ended early and not cleanly, in the boot `boot`: power cuts do not count. */
  falseStarts: z.number().default(0),
  boot: z.string().optional(),
  /** What worked when the agent last looked, and so must work in a trial. */
  working: z.object({ devices: names, uplinks: names, store: z.boolean().default(true) }).prefault({}),
  /** Events for the next agent to journal. */
  reports: z.array(z.object({ type: z.string(), message: z.string() })).default([]),
});

export type UpdateState = z.infer<typeof stateSchema>;

const statePath = ({ folder }: UpdateSite): string => join(folder, 'state.json');

export const hasState = (site: UpdateSite): boolean => existsSync(statePath(site));

/** A state that cannot be read means the installed program, which is the last fallback. */
export function readState(site: UpdateSite): UpdateState {
  if (!hasState(site)) return stateSchema.parse({});
  const text = readFileSync(statePath(site), 'utf8');
  try {
    return stateSchema.parse(JSON.parse(text));
  } catch {
    const message =
      'The record of updates was damaged, so the installed program and configuration run. Apply the release again';
    return stateSchema.parse({ reports: [{ type: 'update.rolled-back', message }] });
  }
}

/** The kernel drops the lock when its process dies or is replaced. Throws SQLITE_BUSY after `timeout` milliseconds. */
export function takeLock(site: UpdateSite, name: string, timeout: number): () => void {
  mkdirSync(site.folder, { recursive: true, mode: 0o750 });
  const lock = connect(site.dataDir, join(site.folder, `${name}.lock`), { timeout });
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    throw error;
  }
  return () => lock.close();
}

/** Every step of an update is one such change: a rename makes it all or nothing, and it is synced before it counts. */
export function changeState<Result>(site: UpdateSite, change: (state: UpdateState) => Result): Result {
  const unlock = takeLock(site, 'state', 10_000);
  try {
    const state = readState(site);
    const before = JSON.stringify(state);
    const result = change(state);
    state.failed = state.failed.slice(-MOST_REMEMBERED);
    state.reports = state.reports.slice(-MOST_REMEMBERED);
    if (JSON.stringify(state) === before) return result;
    writeFileSync(`${statePath(site)}.new`, JSON.stringify(state), { flush: true });
    renameSync(`${statePath(site)}.new`, statePath(site));
    flush(site.folder);
    return result;
  } finally {
    unlock();
  }
}

/** Gives up a staged or active release. One that `hasFailed` is never accepted again. */
export function abandon(state: UpdateState, id: string, reason: string, hasFailed = true): void {
  if (state.active.includes(id)) {
    state.active = state.previous.includes(id) ? [] : state.previous;
    state.previous = [];
    state.falseStarts = 0;
  }
  state.staged = state.staged.filter((other) => other !== id);
  if (state.trial?.id === id) state.trial = undefined;
  if (hasFailed) state.failed.push({ version: versionOf(id), reason });
  state.reports.push({ type: 'update.rolled-back', message: `Release ${versionOf(id)} was rolled back: ${reason}` });
}
