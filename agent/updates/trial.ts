import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration, MINUTE, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { askAgent } from '../control/socket.ts';
import type { Status } from '../status/status.ts';
import type { UpdateSite } from './site.ts';
import type { UpdateState } from './state.ts';

const LOOK_EVERY: Milliseconds = 250;
/** How long a release may go without answering, and how long past its trial it may take to come right. */
const LEAST_PATIENCE: Milliseconds = 10 * SECOND;
const MOST_PATIENCE: Milliseconds = 2 * MINUTE;
const STOP_PATIENCE: Milliseconds = 5 * SECOND;

type Working = UpdateState['working'];

export function workingIn({ devices, uplinks, store }: Status): Working {
  return {
    store: !store.problem,
    devices: devices.filter(({ lastGoodTime, problem }) => lastGoodTime && !problem).map(({ name }) => name),
    uplinks: uplinks.filter(({ connected, problem }) => connected && !problem).map(({ name }) => name),
  };
}

/** Each that worked before must work now. Where a new configuration has replaced them all, one of its own must. */
function lacking(
  noun: string,
  before: readonly string[],
  now: readonly { name: string; fault?: string }[],
): string | undefined {
  const kept = now.filter(({ name }) => before.includes(name));
  const broken = (kept.length > 0 ? kept : now).find(({ fault }) => fault);
  if (before.length === 0 || (kept.length === 0 && now.some(({ fault }) => !fault))) return undefined;
  if (now.length === 0) return `it has no ${noun}, where ${before.join(', ')} worked before`;
  return broken && `${noun} "${broken.name}" does not work (${broken.fault}), where ${before.join(', ')} did before`;
}

/** The trial's own `update.started` event is in each backlog at first, so a backlog that never shrinks is a broken uplink. */
function faultIn(status: Status, before: Working, longestBacklogs: ReadonlyMap<string, number>): string | undefined {
  if (status.isPolling === false || status.devices.every(({ polls }) => polls === 0)) return 'it does not poll';
  if (before.store && status.store?.problem) return `it does not store readings (${status.store.problem})`;
  const devices = status.devices.map(({ name, lastGoodTime, problem }) => ({
    name,
    fault: problem ?? (lastGoodTime ? undefined : 'no good reading'),
  }));
  const uplinks = status.uplinks.map(({ name, problem, backlog }) => {
    const isDelivering = backlog === 0 || backlog < (longestBacklogs.get(name) ?? 0);
    return { name, fault: problem ?? (isDelivering ? undefined : 'it delivers no events') };
  });
  return lacking('device', before.devices, devices) ?? lacking('uplink', before.uplinks, uplinks);
}

export interface Trial {
  readonly child: ChildProcess;
  readonly site: UpdateSite;
  readonly before: Working;
  readonly isCalledOff: () => boolean;
}

const hasEnded = (child: ChildProcess): boolean => child.exitCode !== null || child.signalCode !== null;

/** Watches a release from outside. Resolves with why it failed, or with nothing once it has passed or is called off. */
export async function judge({ child, site, before, isCalledOff }: Trial): Promise<string | undefined> {
  const patience = Math.min(MOST_PATIENCE, Math.max(LEAST_PATIENCE, site.trial));
  const longestBacklogs = new Map<string, number>();
  let answeredAt = performance.now();
  let end: number | undefined;
  let startError: string | undefined;
  child.on('error', (error) => {
    startError = error.message;
  });
  for (; !isCalledOff(); await sleep(LOOK_EVERY)) {
    if (startError) return `it cannot be started (${startError})`;
    if (hasEnded(child))
      return `it ${child.signalCode ? `was ended by ${child.signalCode}` : `exited with code ${child.exitCode}`}`;
    const status = await askAgent<Status>(site.dataDir, 'status').catch(() => undefined);
    const now = performance.now();
    if (!Array.isArray(status?.devices) || !Array.isArray(status.uplinks)) {
      if (now - answeredAt > patience) return `it hung, giving no answer for ${formatDuration(patience)}`;
      continue;
    }
    answeredAt = now;
    end ??= now + site.trial;
    for (const { name, backlog } of status.uplinks)
      longestBacklogs.set(name, Math.max(backlog, longestBacklogs.get(name) ?? 0));
    const fault = faultIn(status, before, longestBacklogs);
    if (now >= end && (!fault || now >= end + patience)) return fault;
  }
  return undefined;
}

export async function dismiss(child: ChildProcess): Promise<void> {
  const deadline = performance.now() + STOP_PATIENCE;
  child.kill('SIGTERM');
  while (child.pid !== undefined && !hasEnded(child)) {
    if (performance.now() > deadline) child.kill('SIGKILL');
    await sleep(20);
  }
}
