import { z } from 'zod';
import type { PointInfo } from '../../drivers/frame.ts';
import { InputError, withSubject } from '../../foundation/errors.ts';
import type { ConfigSource, Path } from '../config/source.ts';
import type { Feed, PointCatalog } from '../polling/point-catalog.ts';
import { type Expression, operandsOf, parseExpression } from './expression.ts';

/** The virtual device that derived points belong to. */
export const DERIVED = 'derived';

export const derivedSchema = z.strictObject({
  value: z.string().describe('An expression over other points, such as `5.2 - radar.distance`.'),
  unit: z.string().max(40).optional().describe('The unit of the result, for messages.'),
});

export interface DerivedPoint extends PointInfo {
  readonly expression: Expression;
}

/** The derived points that have the same sources, and so are computed together. */
export interface DerivedFeed extends Feed {
  readonly feed: string;
  readonly points: DerivedPoint[];
}

/** Another source of computed points. `define` adds them to the catalog, and is called once its inputs are there. */
export interface VirtualDevice {
  readonly name: string;
  readonly inputs: readonly string[];
  define(): void;
}

/** A monitor's `when` may be an expression. It becomes a derived point, so that it is stored and can be replayed. */
export function gatePoint(monitor: string, when: string): string {
  return /[\s()<>=!&|]/.test(when.trim()) ? `${DERIVED}.${monitor}-when` : when.trim();
}

function definitionPaths(source: ConfigSource): Map<string, Path> {
  const paths = new Map<string, Path>(source.names([DERIVED]).map((name) => [`${DERIVED}.${name}`, [DERIVED, name]]));
  for (const monitor of source.names(['monitors'])) {
    const path = ['monitors', monitor, 'when'];
    const when = source.peek(path);
    if (typeof when !== 'string' || gatePoint(monitor, when) === when.trim()) continue;
    const point = gatePoint(monitor, when);
    if (paths.has(point))
      source.reject(path, `this expression would be stored as "${point}", which is taken. Rename that point.`);
    paths.set(point, path);
  }
  return paths;
}

/** Adds the derived points to `catalog`. Each feed comes after those that it is computed from. */
export function readDerived(
  source: ConfigSource,
  catalog: PointCatalog,
  others: readonly VirtualDevice[] = [],
): DerivedFeed[] {
  const paths = definitionPaths(source);
  if (paths.size > 0 && source.peek(['devices', DERIVED])) {
    source.reject(
      ['devices', DERIVED],
      `"${DERIVED}" is the device of the derived points. Give this one another name.`,
    );
  }
  catalog.declare(paths.keys());
  const feeds = new Map<string, DerivedFeed>();
  const begun = new Set<string>();

  function add(point: string, path: Path, users: readonly string[]): void {
    const isShort = typeof source.peek(path) === 'string';
    const keys = source.read(
      path,
      isShort ? z.string().transform((value) => ({ value, unit: undefined })) : derivedSchema,
    );
    if (!keys) return;
    const vocabulary = { points: catalog.names, stateValue: catalog.stateValue.bind(catalog) };
    const expression = parseExpression(keys.value, vocabulary);
    const inputs = operandsOf(expression).map((operand) => operand.point);
    if (inputs.length === 0) throw new InputError('uses no point, so it would never be computed.');
    if (inputs.some((input) => input === point || users.includes(input)))
      throw new InputError('is computed from itself.');
    for (const input of inputs) define(input, [...users, point]);
    const addresses = inputs.flatMap((input) => catalog.find(input) ?? []);
    if (addresses.length < inputs.length) return;

    const sources = [...new Set(addresses.map(({ feed }) => feed))].sort().join(' ');
    const every = Math.min(...addresses.map((address) => address.every));
    const origins = [...new Set(addresses.flatMap((address) => address.origins ?? address.device))];
    const feed = feeds.get(sources) ?? { name: DERIVED, feed: `${DERIVED}#${feeds.size}`, origins, every, points: [] };
    feed.points.push({ name: point.slice(DERIVED.length + 1), unit: keys.unit, expression });
    feeds.set(sources, feed);
    catalog.add(feed);
  }

  function defineOther(device: VirtualDevice, users: readonly string[]): void {
    if (begun.has(device.name)) return;
    begun.add(device.name);
    const own = [...catalog.names].filter((point) => point.startsWith(`${device.name}.`));
    for (const input of device.inputs) define(input, [...users, ...own]);
    device.define();
  }

  function define(point: string, users: readonly string[]): void {
    const other = others.find(({ name }) => point.startsWith(`${name}.`));
    if (other) defineOther(other, users);
    const path = paths.get(point);
    if (!path || begun.has(point)) return;
    begun.add(point);
    source.attempt(path, () => withSubject(path.join('.'), () => add(point, path, users)));
  }

  for (const device of others) defineOther(device, []);
  for (const point of paths.keys()) define(point, []);
  return [...feeds.values()];
}
