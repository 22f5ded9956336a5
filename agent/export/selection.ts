import { InputError } from '../../foundation/errors.ts';
import { suggest } from '../../foundation/suggestion.ts';
import type { FrameQuery } from '../store/readings/frame-reader.ts';
import type { Layout, TimeRange } from '../store/readings/stored-frame.ts';

/** One chosen point of one layout. */
export interface Pick {
  /** Its place in the layout's frames. */
  readonly index: number;
  /** Its place in `Selection.points`. */
  readonly column: number;
}

export interface Selection {
  readonly points: readonly string[];
  /** Only layouts with a chosen point. */
  readonly picks: ReadonlyMap<Layout, readonly Pick[]>;
}

const pointsOf = ({ device, points }: Layout): string[] => points.map(({ name }) => `${device}.${name}`);

/** `wanted` holds points and whole devices. Without it, every point that was ever stored is chosen. */
export function selectPoints(layouts: readonly Layout[], wanted?: readonly string[]): Selection {
  // By name, so that the columns do not depend on which device answered first.
  const stored = layouts
    .toSorted((a, b) => a.device.localeCompare(b.device, 'en', { numeric: true }))
    .flatMap(pointsOf);
  const matching = (name: string): string[] => {
    const matches = stored.filter((point) => point === name || point.startsWith(`${name}.`));
    if (matches.length > 0) return matches;
    throw new InputError(`No readings of "${name}" are stored. ${suggest(name, [...new Set(stored)])}`);
  };
  const points = [...new Set(wanted?.flatMap(matching) ?? stored)];
  const columns = new Map(points.map((point, column) => [point, column]));

  const picks = new Map<Layout, Pick[]>();
  for (const layout of layouts) {
    const all = pointsOf(layout).map((point, index) => ({ index, column: columns.get(point) ?? -1 }));
    const chosen = all.filter(({ column }) => column >= 0);
    if (chosen.length > 0) picks.set(layout, chosen);
  }
  return { points, picks };
}

export function queryOf({ picks }: Selection, range: TimeRange): FrameQuery {
  return {
    range,
    points: new Map([...picks].map(([layout, chosen]) => [layout.id, chosen.map(({ index }) => index)])),
  };
}
