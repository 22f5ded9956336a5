import { formatDuration } from '../../foundation/duration.ts';
import { counted, titledTable } from '../cli/output.ts';
import type { Config } from '../config/config.ts';
import { type BusLoad, COMFORTABLE_LOAD, formatLoad } from './bus-load.ts';

/** What a valid configuration will do, for `picket check`. */
export function summarise(
  { gateway, polling, derived, monitors, uplinks }: Config,
  loads: readonly BusLoad[],
): string[] {
  const deviceRows = polling.devices.map(({ name, bus, points, every }) => [
    name,
    `on ${bus}`,
    `${counted(points.length, 'point')} every ${formatDuration(every)}`,
  ]);
  const monitorRows = monitors.map(({ name, model, priority, inputs, when }) => [
    name,
    model.kind,
    priority,
    inputs.join(', ') + (when ? ` when ${when}` : ''),
  ]);
  const derivedRows = derived.feeds.flatMap(({ name, points, every }) =>
    points.map((point) => [`${name}.${point.name}`, `every ${formatDuration(every)}`]),
  );
  const uplinkRows = uplinks.map(({ name, type }) => [name, type]);
  return [
    `Gateway ${gateway.id} keeps its data in ${gateway.dataDir}.`,
    ...titledTable('Devices', deviceRows),
    ...titledTable('Requests in each poll', loads.flatMap(requestRows)),
    ...titledTable('Buses', loads.map(busRow)),
    ...(derivedRows.length > 0 ? titledTable('Derived points', derivedRows) : []),
    ...titledTable('Monitors', monitorRows),
    ...titledTable('Uplinks', uplinkRows),
  ];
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
