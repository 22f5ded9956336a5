import { suggest } from '../../foundation/suggestion.ts';
import type { ConfigSource, Path } from '../config/source.ts';
import { applyProfile } from '../profiles/apply.ts';
import { type BusConfig, driverOfType, readBuses } from './bus-section.ts';
import { type DeviceConfig, readDevice } from './device-section.ts';
import type { Driver } from './driver.ts';
import { DRIVERS } from './drivers.ts';

export type { BusConfig, DeviceConfig };

export interface PollingConfig {
  readonly buses: readonly BusConfig[];
  readonly devices: readonly DeviceConfig[];
  /** Every `device.point` that the file names, those of devices with mistakes included. */
  readonly pointNames: readonly string[];
}

function requireNames(source: ConfigSource, path: Path, lack: string, example: string): string[] {
  const typed = source.peek(path) ?? {};
  if (typeof typed !== 'object' || Object.keys(typed).length > 0) return source.names(path);
  source.reject(path, `${lack}. Add one under "${path.at(-1)}:", such as "${example}".`);
  return [];
}

/** For a device whose bus is unknown: the driver that knows most of its keys, so that its other mistakes show too. */
function likeliestDriver(source: ConfigSource, path: Path): Driver {
  const [firstPoint] = Object.values(source.peek([...path, 'points']) ?? {});
  const keys = [source.peek(path), firstPoint].flatMap((mapping) => Object.keys(mapping ?? {}));
  const known = ({ deviceSchema, pointSchema }: Driver): number =>
    keys.filter((key) => key in deviceSchema.shape || key in pointSchema.shape).length;
  return DRIVERS.toSorted((a, b) => known(b) - known(a))[0];
}

export function readPolling(source: ConfigSource): PollingConfig {
  const busNames = requireNames(source, ['buses'], 'no bus is defined', 'plc: { type: modbus-tcp, host: 10.0.0.5 }');
  const buses = readBuses(source, busNames);

  const allPoints: string[] = [];
  const devices: DeviceConfig[] = [];
  for (const name of requireNames(source, ['devices'], 'no device is defined', 'pump1: { bus: plc, points: ... }')) {
    const path = ['devices', name];
    const busName = String(source.peek([...path, 'bus']) ?? '');
    if (busName && !busNames.includes(busName)) {
      const message = `device "${name}" uses bus "${busName}", which is not defined. ${suggest(busName, busNames)}`;
      source.reject([...path, 'bus'], message);
    }
    const bus = buses.find((bus) => bus.name === busName);
    const completed = applyProfile(source, name, bus);
    if (!completed) continue;
    const isModbus = bus?.type.startsWith('modbus') ?? true;
    const example = isModbus ? 'level: { table: holding, address: 0, type: float32 }' : 'level: { field: 1 }';
    const pointNames = requireNames(completed, [...path, 'points'], `device "${name}" has no points`, example);
    for (const point of pointNames) allPoints.push(`${name}.${point}`);

    const driver = driverOfType(source.peek(['buses', busName, 'type'])) ?? likeliestDriver(completed, path);
    const device = readDevice(completed, { name, pointNames, driver, bus });
    if (!device) continue;
    const neighbours = devices.filter((other) => other.bus === busName);
    const conflict = neighbours.map((neighbour) => driver.conflict?.(device, neighbour)).find(Boolean);
    if (conflict) source.reject(path, `device "${name}" ${conflict}`);
    devices.push(device);
  }
  return { buses, devices, pointNames: allPoints };
}
