import { realpathSync } from 'node:fs';
import { z } from 'zod';
import type { ModbusDevice } from '../../drivers/modbus/instrument.ts';
import { choice } from '../../foundation/choice.ts';
import { DAY, duration, formatDuration, MINUTE, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { suggest } from '../../foundation/suggestion.ts';
import type { ConfigSource, Path } from '../config/source.ts';
import { BUS_SCHEMAS, type BusConfig, type BusSettings, type BusType } from './bus-schema.ts';
import { pointSchema, readPoint } from './point-schema.ts';

export { BUS_SCHEMAS, type BusConfig, pointSchema };

export interface DeviceConfig extends ModbusDevice {
  readonly name: string;
  readonly bus: string;
  readonly every: Milliseconds;
  readonly silentAfter: Milliseconds | false;
}

export interface PollingConfig {
  readonly buses: readonly BusConfig[];
  readonly devices: readonly DeviceConfig[];
  /** Every `device.point` that the file names, those of devices with mistakes included. */
  readonly pointNames: readonly string[];
}

const LEAST_DEFAULT_SILENCE: Milliseconds = 10 * SECOND;

export const deviceSchema = z.strictObject({
  bus: z.string().describe('The name of the bus that the device is on.'),
  unitId: z.int().min(0).max(255).default(1).describe('The Modbus unit id, also called the slave address.'),
  every: duration(1, DAY).prefault('1s').describe('How often the device is polled.'),
  timeout: duration(1, MINUTE).prefault('1s').describe('How long the device may take to answer one request.'),
  silentAfter: z
    .union([z.literal(false), duration(1)], { error: 'must be a duration with its unit, such as 5m, or false' })
    .optional()
    .describe(
      'How long the device may be silent before an alarm is raised, or false for no alarm. ' +
        'If left out, three polls and a timeout, and at least 10 s.',
    ),
  points: z.record(z.string(), pointSchema).describe('The values to read, by name.'),
});

/** Points are read one by one, so that a mistake in one hides none in another. */
const deviceSettingsSchema = deviceSchema.extend({ points: z.unknown().optional() });
const busTypeSchema = z.looseObject({ type: choice(Object.keys(BUS_SCHEMAS) as [BusType, ...BusType[]]) });

export function readPolling(source: ConfigSource): PollingConfig {
  const busNames = requireNames(source, ['buses'], 'no bus is defined', 'plc: { type: modbus-tcp, host: 10.0.0.5 }');
  const buses = busNames.flatMap((name) => readBus(source, name) ?? []);
  rejectSharedPorts(source, buses);

  const pointNames: string[] = [];
  const devices: DeviceConfig[] = [];
  for (const name of requireNames(source, ['devices'], 'no device is defined', 'pump1: { bus: plc, points: ... }')) {
    const path = ['devices', name];
    const settings = readDeviceSettings(source, name, buses);
    const bus = settings?.bus ?? source.peek([...path, 'bus']);
    if (typeof bus === 'string' && !busNames.includes(bus)) {
      const message = `device "${name}" uses bus "${bus}", which is not defined. ${suggest(bus, busNames)}`;
      source.reject([...path, 'bus'], message);
    }
    const example = 'level: { table: holding, address: 0, type: float32 }';
    const names = requireNames(source, [...path, 'points'], `device "${name}" has no points`, example);
    for (const point of names) pointNames.push(`${name}.${point}`);
    const points = names.flatMap((point) => readPoint(source, [...path, 'points', point], name) ?? []);
    const isSound = points.length > 0 && points.length === names.length && buses.some((known) => known.name === bus);
    if (settings && isSound) devices.push({ ...settings, points });
  }
  return { buses, devices, pointNames };
}

function requireNames(source: ConfigSource, path: Path, lack: string, example: string): string[] {
  const typed = source.peek(path) ?? {};
  if (typeof typed !== 'object' || Object.keys(typed).length > 0) return source.names(path);
  source.reject(path, `${lack}. Add one under "${path.at(-1)}:", such as "${example}".`);
  return [];
}

function readBus(source: ConfigSource, name: string): BusConfig | undefined {
  const path = ['buses', name];
  const type = source.read(path, busTypeSchema)?.type;
  const bus = type && source.read<BusSettings>(path, BUS_SCHEMAS[type]);
  if (!bus) return undefined;
  return 'path' in bus ? { ...bus, name, path: source.locate(bus.path) } : { ...bus, name };
}

function rejectSharedPorts(source: ConfigSource, buses: readonly BusConfig[]): void {
  const owners = new Map<string, string>();
  for (const bus of buses) {
    if (!('path' in bus)) continue;
    const port = followLinks(bus.path);
    const owner = owners.get(port);
    if (owner === undefined) owners.set(port, bus.name);
    else {
      const message = `buses "${owner}" and "${bus.name}" both use ${port}. Put their devices on one bus.`;
      source.reject(['buses', bus.name, 'path'], message);
    }
  }
}

function followLinks(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    // An adapter may be plugged in later.
    return path;
  }
}

function readDeviceSettings(
  source: ConfigSource,
  name: string,
  buses: readonly BusConfig[],
): Omit<DeviceConfig, 'points'> | undefined {
  const path = ['devices', name];
  const typed = source.read(path, deviceSettingsSchema);
  if (!typed) return undefined;
  const { bus, unitId, every, timeout } = typed;
  const silentAfter = typed.silentAfter ?? Math.max(LEAST_DEFAULT_SILENCE, 3 * every + timeout);
  if (unitId === 0 && buses.some((known) => known.name === bus && known.type === 'modbus-rtu')) {
    const advice = 'Give the address set in the device, usually 1 to 247.';
    source.reject([...path, 'unitId'], `device "${name}" has unit id 0, a broadcast, which nothing answers. ${advice}`);
  }
  if (silentAfter !== false && silentAfter <= every) {
    const message = `device "${name}" would count as silent between polls. Make "silentAfter" longer than`;
    source.reject([...path, 'silentAfter'], `${message} ${formatDuration(every)}.`);
  }
  return { name, bus, unitId, every, timeout, silentAfter };
}
