import { isMapping, type Mapping, valueAt } from '../config/tree.ts';

/** Two ways to say one thing: the configuration's way replaces the profile's. */
const REPLACES: Readonly<Record<string, readonly string[]>> = { register: ['table', 'address'], address: ['register'] };

/** The configuration's keys win, and one set to null removes the profile's. */
function mergeKeys(inherited: Mapping, own: Mapping): Mapping {
  const entries = Object.entries({ ...inherited, ...own });
  return Object.fromEntries(entries.filter(([key, value]) => value !== null || !(key in inherited && key in own)));
}

function mergePoint(inherited: unknown, own: unknown): unknown {
  if (!isMapping(inherited) || !isMapping(own)) return own ?? inherited;
  const replaced = Object.entries(REPLACES).flatMap(([key, others]) => (key in own ? others : []));
  return mergeKeys(Object.fromEntries(Object.entries(inherited).filter(([key]) => !replaced.includes(key))), own);
}

/** The wanted points, and those that decide whether they can be trusted. */
function withWitnesses(wanted: readonly unknown[], points: Mapping, heartbeat: unknown): Mapping {
  const kept = new Set([...wanted, valueAt(heartbeat, ['point'])].map(String));
  for (const name of kept) {
    for (const condition of [valueAt(points, [name, 'validIf'])].flat())
      kept.add(String(valueAt(condition, ['point'])));
  }
  return Object.fromEntries(Object.entries(points).filter(([name]) => kept.has(name)));
}

/** A device's keys over those of its profile. What is malformed is passed on, for the device's schema to report. */
export function mergeDevice(inherited: Mapping, own: Mapping, only?: readonly string[]): Mapping {
  const device = mergeKeys(inherited, own);
  const [inheritedPoints, ownPoints] = [inherited.points ?? {}, own.points ?? {}];
  if (!isMapping(ownPoints)) return device;
  if (!isMapping(inheritedPoints)) return { ...device, points: inheritedPoints };

  const points = Object.fromEntries(
    Object.keys({ ...inheritedPoints, ...ownPoints }).map((name) => [
      name,
      mergePoint(valueAt(inheritedPoints, [name]), valueAt(ownPoints, [name])),
    ]),
  );
  if (!only) return { ...device, points };
  return { ...device, points: withWitnesses([...only, ...Object.keys(ownPoints)], points, device.heartbeat) };
}
