import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../foundation/errors.ts';
import type { Config } from '../config/config.ts';

/** The database, and the keys that releases are checked against, are taken up once. */
const READ_AT_START = ['gateway', 'updates'];
const MOST_NAMES_SHOWN = 12;

function changedKeys(before: unknown, after: unknown): string[] {
  const [old, next] = [before, after].map((section) => new Map(Object.entries(section ?? {})));
  return [...new Set([...old.keys(), ...next.keys()])].filter((key) => !isDeepStrictEqual(old.get(key), next.get(key)));
}

/** Throws an InputError if a running agent cannot go from one config to the other. */
export function checkReloadable(before: Config, after: Config): void {
  const keys = READ_AT_START.flatMap((section) =>
    changedKeys(Reflect.get(before, section), Reflect.get(after, section)).map((key) => `${section}.${key}`),
  );
  if (keys.length === 0) return;
  throw new InputError(
    `A change of ${keys.join(', ')} needs a restart, so nothing was reloaded. Restart Picket, or undo that change and reload.`,
  );
}

/** By what people call each one, such as `device radar`. */
function partsOf(config: Config): Map<string, unknown> {
  const named = (noun: string, parts: readonly { name: string }[]): [string, unknown][] =>
    parts.map((part) => [`${noun} ${part.name}`, part]);
  return new Map([
    ...named('bus', config.polling.buses),
    ...named('device', config.polling.devices),
    ...named(
      'derived point',
      config.derived.feeds.flatMap(({ points }) => points),
    ),
    ...named('monitor', [...config.monitors, ...config.wells]),
    ...named('uplink', config.uplinks),
    ...(config.modbusServer ? [['the Modbus server', config.modbusServer] as const] : []),
    ...(config.web ? [['the page', config.web] as const] : []),
  ]);
}

/** Names only: settings may hold secrets. */
export function describeChanges(before: Config, after: Config): string {
  const [old, next] = [partsOf(before), partsOf(after)];
  const changes = {
    added: [...next.keys()].filter((name) => !old.has(name)),
    changed: [...next.keys()].filter((name) => old.has(name) && !isDeepStrictEqual(old.get(name), next.get(name))),
    removed: [...old.keys()].filter((name) => !next.has(name)),
  };
  const clauses = Object.entries(changes)
    .filter(([, names]) => names.length > 0)
    .map(([verb, names]) => {
      const rest = names.length > MOST_NAMES_SHOWN ? ` and ${names.length - MOST_NAMES_SHOWN} more` : '';
      return `${verb} ${names.slice(0, MOST_NAMES_SHOWN).join(', ')}${rest}`;
    });
  return `The config was reloaded: ${clauses.join('; ') || 'nothing has changed'}`;
}
