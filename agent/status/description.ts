import { formatBytes } from '../../foundation/byte-size.ts';
import { formatQuantity } from '../../foundation/quantity.ts';
import { describeSilence } from '../alarms/desk.ts';
import { counted, titledTable } from '../cli/output.ts';
import { printable } from '../log.ts';
import { describeLosses } from '../store/readings/losses.ts';
import { lingeringWords, stateWords } from './monitor-state.ts';
import type { PointStatus, Status } from './status.ts';

const MOST_POINTS_SHOWN = 60;

function conditionOf(points: readonly PointStatus[]): string {
  const missing = points.filter(({ quality }) => quality !== 'good').length;
  if (missing === points.length) return 'no readings';
  return missing === 0 ? 'ok' : `${missing} of ${points.length} missing`;
}

/** Missing values come first, so that a long list is never cut before them. */
function pointRows(points: readonly PointStatus[]): string[][] {
  const rows = points
    .toSorted((a, b) => Number(a.value !== null) - Number(b.value !== null))
    .map(({ point, value, unit, state, quality }) => [
      point,
      value === null ? quality : (state ?? formatQuantity(value, unit, 6)),
    ]);
  if (rows.length <= MOST_POINTS_SHOWN) return rows;
  return [...rows.slice(0, MOST_POINTS_SHOWN), ['...', 'all are in --json']];
}

/** What is wrong comes first. */
export function describeStatus(status: Status): string[] {
  const alarms = [...status.alarms, ...status.held].map(({ priority, monitor, since, message, held, acknowledged }) => [
    held ? `held (${held})` : priority,
    monitor,
    `since ${since}${acknowledged ? `, acknowledged by ${acknowledged.by}` : ''}`,
    message,
  ]);
  const silences = status.silences.map(
    (silence) =>
      `${describeSilence(silence)} lasts until ${silence.to} (${[silence.by, silence.reason].filter(Boolean).join(': ')}).`,
  );
  const devices = status.devices.map(({ name, polls, failed, skipped, problem }) => [
    name,
    conditionOf(status.points.filter(({ point }) => point.startsWith(`${name}.`))),
    `${counted(polls, 'poll')}, ${failed} failed, ${skipped} skipped`,
    problem ?? '',
  ]);
  const hinted = status.devices.filter(({ hint }) => hint);
  const hints = [...Map.groupBy(hinted, ({ hint }) => hint)].map(([hint, alike]) => [
    `${alike.map(({ name }) => name).join(', ')}: ${hint}`,
  ]);
  const monitors = status.monitors.map((monitor) => [
    monitor.name,
    monitor.kind,
    stateWords(monitor),
    typeof monitor.score === 'number' && monitor.threshold
      ? `score ${formatQuantity(monitor.score)}, threshold ${formatQuantity(monitor.threshold)}`
      : '',
    [lingeringWords(monitor), monitor.detail].filter(Boolean).join('; '),
  ]);
  const uplinks = status.uplinks.map(({ name, connected, backlog, problem, usage, telemetry }) => [
    name,
    connected ? 'connected' : 'not connected',
    `${counted(backlog, 'event')}${telemetry ? ` and ${counted(telemetry.backlog, 'frame')}` : ''} waiting`,
    usage ? `${formatBytes(usage.today)}${usage.budget ? ` of ${formatBytes(usage.budget)}` : ''} today` : '',
    problem ?? telemetry?.problem ?? '',
  ]);
  const { bytes, limit, free, dropped, problem } = status.store;
  const losses = dropped && describeLosses(dropped);
  const room =
    limit && free !== undefined
      ? ` It may take ${formatBytes(limit)}, and its disk has ${formatBytes(free)} free.`
      : '';
  const troubles = [
    problem && `The store cannot write: ${problem}.`,
    status.clock === 'unsynchronised' && 'The clock is not synchronised. Readings are marked until it is.',
    status.modbusServer?.problem && `Modbus server: ${status.modbusServer.problem}`,
    status.web?.problem,
  ].filter((trouble) => typeof trouble === 'string');
  return [
    `${status.gateway}: Picket ${status.version} is ${status.running ? `running since ${status.started}` : 'not running'}.`,
    ...troubles,
    ...(status.web?.url ? [`The page is at ${status.web.url}`] : []),
    ...silences,
    ...titledTable('Standing alarms', alarms),
    ...(status.running
      ? [
          ...titledTable('Devices', devices),
          ...titledTable('Likely causes', hints),
          ...titledTable('Points', pointRows(status.points)),
          ...titledTable('Monitors', monitors),
        ]
      : []),
    ...titledTable('Uplinks', uplinks),
    '',
    `Store: ${formatBytes(bytes)}, ${counted(status.seq, 'event')}.${room}${losses ? ` So far ${losses}.` : ''}`,
  ].map(printable);
}
