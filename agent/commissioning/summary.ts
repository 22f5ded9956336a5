import { formatBytes } from '../../foundation/byte-size.ts';
import { formatDuration } from '../../foundation/duration.ts';
import { counted, titledTable } from '../cli/output.ts';
import type { Config } from '../config/config.ts';
import type { MonitorConfig } from '../monitors/section.ts';
import type { PointAddress } from '../polling/point-catalog.ts';
import { estimateDay } from '../uplinks/estimate.ts';
import type { UplinkConfig } from '../uplinks/section.ts';
import { WET_WELL } from '../wet-well/section.ts';
import { type BusLoad, COMFORTABLE_LOAD, formatLoad } from './bus-load.ts';

const DAYS_IN_MONTH = 30;

/** What a valid configuration will do, for `picket check`. */
export function summarise(
  { gateway, polling, derived, monitors, wells, uplinks, catalog }: Config,
  loads: readonly BusLoad[],
): string[] {
  const deviceRows = polling.devices.map(({ name, bus, points, every }) => [
    name,
    `on ${bus}`,
    `${counted(points.length, 'point')} every ${formatDuration(every)}`,
  ]);
  const monitorRows = monitors.map(({ name, kind, priority, shadow, inputs, when, learning }) => [
    name,
    kind,
    shadow ? 'shadow' : priority,
    inputs.join(', ') +
      (when ? ` when ${when}` : '') +
      (learning?.learnsAtOnce ? `; learns for ${formatDuration(learning.learn)}, or until it has enough rows` : ''),
  ]);
  for (const { name, priority, shadow, inputs, station } of wells) {
    const limit = station.isVariableSpeed ? '; at variable speed, pump flow and capacity cannot be told' : '';
    monitorRows.push([name, WET_WELL, shadow ? 'shadow' : priority, inputs.join(', ') + limit]);
  }
  const derivedRows = derived.feeds.flatMap(({ name, points, every }) =>
    points.map((point) => [`${name}.${point.name}`, `every ${formatDuration(every)}`]),
  );
  const uplinkRows = uplinks.map((uplink) => [uplink.name, uplink.type, costOf(uplink, catalog.list())]);
  return [
    `Gateway ${gateway.id} keeps its data in ${gateway.dataDir}.`,
    ...titledTable('Devices', deviceRows),
    ...titledTable('Requests in each poll', loads.flatMap(requestRows)),
    ...titledTable('Buses', loads.map(busRow)),
    ...(derivedRows.length > 0 ? titledTable('Derived points', derivedRows) : []),
    ...titledTable('Monitors', monitorRows),
    ...falseAlarmTotal(monitors),
    ...titledTable('Uplinks', uplinkRows),
  ];
}

/** Rules have no such rate, and a monitor in shadow pages nobody. */
function falseAlarmTotal(monitors: readonly MonitorConfig[]): string[] {
  const rates = monitors.flatMap(({ learning, model, shadow }) => {
    if (!learning || shadow) return [];
    const given = learning.learnsAtOnce ? undefined : model?.training?.supportedFalseAlarmsPerMonth;
    return given ?? learning.falseAlarmsPerMonth;
  });
  if (rates.length === 0) return [];
  const total = Number(rates.reduce((sum, rate) => sum + rate).toPrecision(3));
  return [
    '',
    `The site's total is ${counted(total, 'false alarm')} a month, from ${counted(rates.length, 'monitor')} with a trained model.`,
  ];
}

function costOf(uplink: UplinkConfig, points: readonly PointAddress[]): string {
  const daily = estimateDay(uplink, points);
  if (daily === 0) return '0 MB a month, plus events';
  const megabytes = Number(((daily * DAYS_IN_MONTH) / 1e6).toPrecision(2));
  const cost = `about ${megabytes.toLocaleString('en')} MB a month, plus events`;
  const budget = ('budget' in uplink ? uplink.budget : undefined) ?? Infinity;
  if (daily <= budget) return cost;
  return `${cost}; ${formatBytes(daily)} a day exceeds the budget of ${formatBytes(budget)}, so telemetry will fall behind`;
}

function requestRows({ plan }: BusLoad): string[][] {
  return [...plan.requests].flatMap(([device, requests]) =>
    requests.map((request, index) => [index === 0 ? device : '', request]),
  );
}

function busRow({ bus, devices, load }: BusLoad): string[] {
  const row = [bus.name, bus.type, counted(devices.length, 'device')];
  if (load === undefined) return [...row, 'the wire is no limit'];
  const doubt = load > COMFORTABLE_LOAD ? '; slow replies will make it skip polls' : '';
  return [...row, `load ${formatLoad(load)}${doubt}`];
}
