import { formatQuantity } from '../../foundation/quantity.ts';
import { counted, titledTable } from '../cli/output.ts';
import { printable } from '../log.ts';
import type { Status } from './status.ts';

/** What is wrong comes first. */
export function describeStatus(status: Status): string[] {
  const alarms = status.alarms.map(({ priority, monitor, since, message }) => [
    priority,
    monitor,
    `since ${since}`,
    message,
  ]);
  const devices = status.devices.map(({ name, polls, failed, skipped, problem }) => [
    name,
    problem ? 'failing' : 'ok',
    `${counted(polls, 'poll')}, ${failed} failed, ${skipped} skipped`,
    problem ?? '',
  ]);
  const monitors = status.monitors.map(({ name, kind, state, score, threshold }) => [
    name,
    kind,
    state,
    typeof score === 'number'
      ? `score ${formatQuantity(score)}, threshold ${formatQuantity(threshold)}`
      : 'no score yet',
  ]);
  const uplinks = status.uplinks.map(({ name, connected, backlog, problem }) => [
    name,
    connected ? 'connected' : 'not connected',
    `${counted(backlog, 'event')} waiting`,
    problem ?? '',
  ]);
  const { bytes, problem } = status.store;
  return [
    `${status.gateway}: Picket ${status.version} is ${status.running ? `running since ${status.started}` : 'not running'}.`,
    ...titledTable('Standing alarms', alarms),
    ...(status.running ? [...titledTable('Devices', devices), ...titledTable('Monitors', monitors)] : []),
    ...titledTable('Uplinks', uplinks),
    '',
    `Store: ${(bytes / 2 ** 20).toFixed(1)} MiB, ${counted(status.seq, 'event')}.${problem ? ` Cannot write: ${problem}.` : ''}`,
  ].map(printable);
}
