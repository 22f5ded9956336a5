import { z } from 'zod';
import { suggest } from '../../foundation/suggestion.ts';
import type { ConfigSource } from '../config/source.ts';
import type { Mapping } from '../config/tree.ts';
import { readYamlDocument, type YamlDocument } from '../config/yaml-document.ts';
import { mergeDevice } from './merge.ts';
import { readProfile } from './profile.ts';
import { readShipped } from './shipped.ts';

export const IS_PATH = /\/|\.ya?ml$/i;

const choiceSchema = z.looseObject({ profile: z.string().min(1), only: z.array(z.string()).min(1).optional() });

export function profileDocument(name: string, locate: (file: string) => string = String): YamlDocument {
  return IS_PATH.test(name) ? readYamlDocument(locate(name)) : readYamlDocument(name, readShipped(name));
}

/** The configuration with this device completed from its profile, or undefined once the mistakes are recorded. */
export function applyProfile(
  source: ConfigSource,
  device: string,
  bus?: { readonly name: string; readonly type: string },
): ConfigSource | undefined {
  const path = ['devices', device];
  const reject = (key: string, message: string): void => source.reject([...path, key], `device "${device}" ${message}`);
  if (source.peek([...path, 'profile']) === undefined) {
    if (source.peek([...path, 'only'])) reject('only', 'has "only", which picks from a profile, but no "profile".');
    return source;
  }

  const chosen = source.read(path, choiceSchema);
  const parent =
    chosen &&
    source.attempt([...path, 'profile'], () => profileDocument(chosen.profile, (file) => source.locate(file)));
  const profile = parent && readProfile(source.include(parent));
  if (!chosen || !parent || !profile) return undefined;
  if (bus && profile.buses && !profile.buses.includes(bus.type)) {
    const suited = profile.buses.join(' or ');
    reject('profile', `is on "${bus.name}", a ${bus.type} bus, but its profile is for ${suited}. Use such a bus.`);
    return undefined;
  }

  const own = source.peek(path) as Mapping;
  const names = Object.keys({ ...(profile.device.points as Mapping), ...(own.points as Mapping) });
  const unknown = chosen.only?.filter((name) => !names.includes(name)) ?? [];
  for (const name of unknown) reject('only', `picks "${name}", which its profile lacks. ${suggest(name, names)}`);
  const merged = mergeDevice(profile.device, own, unknown.length > 0 ? undefined : chosen.only);
  return source.inherit({ path, merged, parent, parentPath: profile.devicePath });
}
