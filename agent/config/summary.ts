import { formatDuration } from '../../foundation/duration.ts';
import { counted, titledTable } from '../cli/output.ts';
import type { Config } from './config.ts';

/** What a valid configuration will do, for `picket check`. */
export function summarise({ gateway, polling, monitors, uplinks }: Config): string[] {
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
  const uplinkRows = uplinks.map(({ name, type }) => [name, type]);
  return [
    `Gateway ${gateway.id} keeps its data in ${gateway.dataDir}.`,
    ...titledTable('Devices', deviceRows),
    ...titledTable('Monitors', monitorRows),
    ...titledTable('Uplinks', uplinkRows),
  ];
}
