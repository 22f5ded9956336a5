import { MINUTE, type Milliseconds } from '../../foundation/duration.ts';
import type { DeviceHealth } from '../polling/polling.ts';
import type { Status } from '../status/status.ts';
import type { ReleaseReport, SiteReport } from './report.ts';

export interface Health extends Pick<Status, 'time' | 'isPolling' | 'clock' | 'devices' | 'uplinks' | 'modbusServer'> {
  readonly store: Pick<Status['store'], 'problem'>;
}

/** What a report holds beyond the presence. */
export interface Condition extends Required<Pick<SiteReport, 'problems' | 'backlog'>> {
  readonly releases?: ReleaseReport;
}

type DeviceRule = { readonly name: string; readonly silentAfter: Milliseconds | false };

const MOST_NAMED_DEVICES = 3;

/** Problems are fixed phrases and configured names: they hold no secret, and no figure that keeps changing. */
export function conditionOf(
  health: Health,
  rules: readonly DeviceRule[],
  uplink: string,
  releases?: ReleaseReport,
): Condition {
  const own = health.uplinks.find(({ name }) => name === uplink);
  const dead = health.devices.filter((device) => isDead(device, rules, health.time));
  const down = health.uplinks.filter((other) => other !== own && other.problem);
  const problems = [
    health.isPolling === false && 'polling has hung',
    ...(dead.length > MOST_NAMED_DEVICES
      ? [`${dead.length} devices not answering`]
      : dead.map(({ name }) => `${name} not answering`)),
    health.store.problem && 'store in trouble',
    health.clock === 'unsynchronised' && 'clock unsynchronised',
    health.modbusServer?.problem && 'Modbus server down',
    ...down.map(({ name }) => `uplink ${name} down`),
    own?.connected && own.problem && 'events refused',
    own?.telemetry?.problem && 'telemetry held up',
  ].filter((phrase) => typeof phrase === 'string');
  return { problems, backlog: { events: own?.backlog ?? 0, frames: own?.telemetry?.backlog }, releases };
}

/** One missed poll is no news. A device that may be silent, such as one that is often switched off, never is. */
function isDead(
  { name, problem, failed, lastGoodTime }: DeviceHealth,
  rules: readonly DeviceRule[],
  now: string,
): boolean {
  if (!problem || failed < 2) return false;
  const silentAfter = rules.find((rule) => rule.name === name)?.silentAfter ?? MINUTE;
  return silentAfter !== false && (!lastGoodTime || Date.parse(now) - Date.parse(lastGoodTime) >= silentAfter);
}
