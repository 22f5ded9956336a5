import { realpathSync } from 'node:fs';
import { z } from 'zod';
import { choice } from '../../foundation/choice.ts';
import type { ConfigSource } from '../config/source.ts';
import type { BusKeys, Driver } from './driver.ts';
import { DRIVERS } from './drivers.ts';

/** Also holds the keys of its driver's schema. */
export interface BusConfig extends BusKeys {
  readonly name: string;
  readonly driver: Driver;
}

const BUS_TYPES = DRIVERS.flatMap(({ busSchemas }) => Object.keys(busSchemas));
const busTypeSchema = z.looseObject({ type: choice(BUS_TYPES as [string, ...string[]]) });

export function driverOfType(type: unknown): Driver | undefined {
  return DRIVERS.find(({ busSchemas }) => Object.hasOwn(busSchemas, String(type).trim().toLowerCase()));
}

function readBus(source: ConfigSource, name: string): BusConfig | undefined {
  const path = ['buses', name];
  const type = source.read(path, busTypeSchema)?.type;
  const driver = driverOfType(type);
  const bus = type && driver && source.read(path, driver.busSchemas[type]);
  return bus ? { ...bus, name, driver, path: bus.path && source.locate(bus.path) } : undefined;
}

function followLinks(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    // An adapter may be plugged in later.
    return path;
  }
}

export function readBuses(source: ConfigSource, names: readonly string[]): BusConfig[] {
  const buses = names.flatMap((name) => readBus(source, name) ?? []);
  const owners = new Map<string, string>();
  for (const { name, path } of buses) {
    if (!path) continue;
    const port = followLinks(path);
    const owner = owners.get(port);
    if (owner === undefined) owners.set(port, name);
    else
      source.reject(
        ['buses', name, 'path'],
        `buses "${owner}" and "${name}" both use ${port}. Put their devices on one bus.`,
      );
  }
  return buses;
}
