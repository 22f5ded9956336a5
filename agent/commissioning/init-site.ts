import { hostname } from 'node:os';
import { dirname, relative, resolve } from 'node:path';
import { InputError } from '../../foundation/errors.ts';
import type { TargetOptions } from '../cli/target-options.ts';
import { NAME } from '../config/name.ts';
import { YamlSource } from '../config/yaml-source.ts';
import { driverOfType } from '../polling/bus-section.ts';
import { IS_PATH, profileDocument } from '../profiles/apply.ts';
import { type Profile, readProfile } from '../profiles/profile.ts';
import { listSerialPorts, stableNameOf } from './serial-ports.ts';
import { busKeysOf, numeric, parseOptions } from './target.ts';

export interface InitOptions extends TargetOptions {
  readonly config: string;
  readonly id?: string;
  readonly profile?: string;
}

/** What a first configuration holds. */
export interface Site {
  readonly id: string;
  readonly bus: object;
  /** The key that picks the device out on its bus, if the bus has one. */
  readonly address: object;
  readonly every: unknown;
  readonly profile?: string;
}

/** Options come first, then the profile's factory settings, then the defaults. */
export function siteOf(options: InitOptions): Site {
  const { profile: name, unit } = options;
  const profile = name === undefined ? undefined : openProfile(name);
  const machine = hostname().split('.')[0];
  const bus = busFor(options, profile);
  const device = profile?.device ?? {};

  let address = {};
  if (bus.type.startsWith('modbus')) address = { unitId: numeric(unit) ?? device.unitId ?? 1 };
  else if (bus.type === 'sdi12') address = { address: unit ?? device.address ?? '0' };
  else if (unit !== undefined) throw new InputError(`--unit does not apply to a ${bus.type} bus.`);
  return {
    id: options.id ?? (NAME.test(machine) ? machine : 'gateway'),
    bus,
    address,
    every: device.every ?? '1s',
    // A path in a configuration starts at that file.
    profile: name && IS_PATH.test(name) ? `./${relative(dirname(options.config), name)}` : name,
  };
}

function openProfile(name: string): Profile {
  const source = new YamlSource(profileDocument(name));
  return source.finish(readProfile(source));
}

function busFor(options: InitOptions, profile?: Profile): { readonly type: string } {
  const isSerial = options.host === undefined;
  const typed = busKeysOf(isSerial ? { ...options, port: portOf(options) } : options);
  const usual = profile?.buses?.[0];
  const type = isSerial && !options.link && usual && !usual.endsWith('tcp') ? usual : String(typed.type);
  const schema = driverOfType(type)?.busSchemas[type];
  if (!schema) throw new InputError(`The profile is for a "${type}" bus, which Picket does not know.`);
  const { dataBits, ...line } = (isSerial && profile?.line) || {};
  // Modbus RTU has eight data bits, and no key for them.
  return parseOptions(schema, { ...line, dataBits: type === 'modbus-rtu' ? undefined : dataBits, ...typed, type });
}

function portOf({ port }: InitOptions): string {
  if (port !== undefined) return /^\d+$/.test(port) ? port : stableNameOf(resolve(port));
  return listSerialPorts().find(({ stablePath }) => stablePath)?.stablePath ?? '/dev/ttyUSB0';
}
