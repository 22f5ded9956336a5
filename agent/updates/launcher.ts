import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration } from '../../foundation/duration.ts';
import { messageOf, OperationError } from '../../foundation/errors.ts';
import type { Log } from '../../foundation/log.ts';
import { selfCommand } from '../self-command.ts';
import { notifySystemd } from '../service/notify.ts';
import { lockFolder } from '../store/folder-lock.ts';
import { HANDOVER_VARIABLE, type Handover } from './handover.ts';
import { type Release, versionOf } from './release-head.ts';
import { codeVersionOf, installed, type Selection, select, suppliesOf } from './selection.ts';
import { filesOf, shelvedRelease, verifyPart } from './shelf.ts';
import type { UpdateSite } from './site.ts';
import { abandon, changeState, readState, takeLock, type UpdateState } from './state.ts';
import { dismiss, judge } from './trial.ts';

const MOST_FALSE_STARTS = 5;

export interface Launch {
  readonly site: UpdateSite;
  /** Of the `run` command. */
  readonly args: string[];
  readonly log: Log;
  readonly isStopping: () => boolean;
}

/** Checks each signature and each file in use. The failure names the release at fault. */
async function verified(
  site: UpdateSite,
  state: UpdateState,
  ids: readonly string[],
): Promise<Selection | { id: string; reason: string }> {
  const releases: Release[] = [];
  let id = '';
  try {
    for (id of ids) releases.push(shelvedRelease(site, state, id));
    const selection = select(releases);
    for (const { release, part } of suppliesOf(selection)) {
      id = release.id;
      await verifyPart(site, id, part);
    }
    return selection;
  } catch (error) {
    return { id, reason: `it no longer verifies. ${messageOf(error)}` };
  }
}

function handoverOf(
  { site, args }: Launch,
  selection: Selection,
  more: Partial<Handover>,
): { command: [string, string[]]; env: NodeJS.ProcessEnv } {
  const { binary, ...files } = filesOf(site, selection);
  const handover: Handover = {
    launcher: selfCommand(args),
    installed: installed(),
    version: codeVersionOf(selection),
    ...files,
    ...more,
  };
  return {
    command: binary ? [binary, args] : selfCommand(args),
    env: { ...process.env, [HANDOVER_VARIABLE]: JSON.stringify(handover) },
  };
}

function confirm(state: UpdateState, { id, manifest, head }: Release, selection: Selection): void {
  const supplying = new Set(suppliesOf(selection).map(({ release }) => release.id));
  state.previous = state.active;
  state.active = [...state.active.filter((other) => supplying.has(other)), id];
  state.staged = state.staged.filter((other) => other !== id);
  state.trial = undefined;
  state.falseStarts = 0;
  if (manifest.trust.length + manifest.revoke.length > 0) state.rotations.push(head.toString('base64'));
  state.reports.push({
    type: 'update.confirmed',
    message: `Release ${manifest.version} passed its trial and is active`,
  });
}

/** A mistake in a configuration holds no secret, which cannot be said of whatever else a failing program prints. */
function firstMistake(output: string): string {
  const mistake = /^\/.*?:(\d+): (.*)$/m.exec(output);
  return mistake && !mistake[0].includes('.cjs')
    ? `. Line ${mistake[1]} of the configuration: ${mistake[2].slice(0, 300).replace(/\.\s*$/, '')}`
    : '';
}

async function tryRelease(launch: Launch, id: string): Promise<void> {
  const { site, log, isStopping } = launch;
  const state = readState(site);
  const selection = await verified(site, state, [...state.active, id]);
  if ('reason' in selection) return changeState(site, (now) => abandon(now, selection.id, selection.reason, false));

  const message = `Release ${versionOf(id)} is on trial for ${formatDuration(site.trial)}`;
  changeState(site, (now) => {
    now.trial = { id };
    now.reports.push({ type: 'update.started', message });
  });
  log.info(`${message}.`);
  const { command, env } = handoverOf(launch, selection, { trial: id });
  // The child stops when its input closes, which is when this process dies.
  const child = spawn(...command, { env, stdio: ['pipe', 'inherit', 'pipe'] });
  let lastWords = '';
  child.stderr.on('data', (chunk: Buffer) => {
    process.stderr.write(chunk);
    lastWords = (lastWords + chunk).slice(-4000);
  });
  const reload = (): void => void child.kill('SIGHUP');
  process.on('SIGHUP', reload);
  const isOurs = (now: UpdateState): boolean => now.trial?.id === id;
  const verdict = judge({
    child,
    site,
    before: state.working,
    isCalledOff: () => isStopping() || !isOurs(readState(site)),
  });
  try {
    changeState(site, (now) => isOurs(now) && Object.assign(now, { trial: { id, pid: child.pid } }));
    const failure = await verdict;
    changeState(site, (now) => {
      if (!isOurs(now)) return;
      // A clean stop is no verdict: the next start tries again.
      if (isStopping()) now.trial = undefined;
      else if (failure) abandon(now, id, failure + firstMistake(lastWords));
      else confirm(now, shelvedRelease(site, now, id), selection);
    });
  } finally {
    process.off('SIGHUP', reload);
    await dismiss(child);
  }
}

/** A release that hung cannot notice that its launcher was killed. */
async function endOrphan({ id, pid }: NonNullable<UpdateState['trial']>): Promise<void> {
  const isOrphan = (): boolean => {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`"trial":"${id}"`);
    } catch {
      return false;
    }
  };
  // A sound one is stopping by itself, and is given time to store its last readings.
  for (let wait = 0; pid && isOrphan() && wait < 200; wait++) {
    if (wait >= 100) process.kill(pid, 'SIGKILL');
    await sleep(30);
  }
}

async function runTrials(launch: Launch): Promise<void> {
  const { site, isStopping } = launch;
  const { trial } = readState(site);
  if (trial) await endOrphan(trial);
  lockFolder(site.dataDir)();
  if (trial) changeState(site, (state) => abandon(state, trial.id, 'a power cut or a kill ended its trial'));
  const stopNotifying = readState(site).staged.length > 0 ? notifySystemd(() => true) : undefined;
  try {
    for (let [id] = readState(site).staged; id && !isStopping(); [id] = readState(site).staged)
      await tryRelease(launch, id);
  } finally {
    stopNotifying?.();
  }
}

/** Falls back, release by release, to the installed program. It works on a disk that cannot be written, too. */
async function soundSelection({ site, log }: Launch): Promise<Selection> {
  const state = readState(site);
  const record = (change: (state: UpdateState) => void): void => {
    change(state);
    try {
      changeState(site, change);
    } catch (error) {
      log.warn(`Cannot record the state of updates: ${messageOf(error)}.`);
    }
  };
  const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  if (state.boot !== boot && state.active.length > 0) record((now) => Object.assign(now, { boot, falseStarts: 0 }));
  for (;;) {
    const selection = await verified(site, state, state.active);
    if ('reason' in selection) record((now) => abandon(now, selection.id, selection.reason, false));
    else if (state.active.length === 0) return selection;
    else if (state.falseStarts >= MOST_FALSE_STARTS) {
      const newest = state.active[state.active.length - 1];
      record((now) => abandon(now, newest, `it died soon after its start, ${MOST_FALSE_STARTS} times in a row`));
    } else {
      record((now) => void now.falseStarts++);
      return selection;
    }
  }
}

/**
 * Tries whatever is staged, then hands over to the active release. Where that has code of its own, this process
 * becomes it and the call never returns; otherwise the caller runs the agent.
 */
export async function launchRelease(launch: Launch): Promise<void> {
  const { site, log, isStopping } = launch;
  let unlock: (() => void) | undefined;
  let deferred: string[] = [];
  try {
    unlock = takeLock(site, 'launcher', 1000);
    await runTrials(launch);
  } catch (error) {
    if (error instanceof OperationError) throw error;
    if ((error as NodeJS.ErrnoException).code === 'SQLITE_BUSY')
      throw new OperationError(`Another agent is using ${site.dataDir}.`);
    deferred = readState(site).staged;
    log.warn(`Staged releases must wait: ${messageOf(error)}.`);
  } finally {
    unlock?.();
  }
  if (isStopping()) return;
  const selection = await soundSelection(launch);
  const { command, env } = handoverOf(launch, selection, { deferred });
  if (!isStopping() && (selection.binary || selection.bundle))
    process.execve?.(command[0], [command[0], ...command[1]], env);
  process.env[HANDOVER_VARIABLE] = env[HANDOVER_VARIABLE];
}
