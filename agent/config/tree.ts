// Walking the plain data of a YAML file.
import type { Path } from './source.ts';

export type Mapping = Record<string | number, unknown>;

export function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce(
    (value, step) =>
      typeof value === 'object' && value !== null && Object.hasOwn(value, step) ? (value as Mapping)[step] : undefined,
    root,
  );
}

/** How many steps of `path` exist. */
export function depthReached(root: unknown, path: Path): number {
  const missing = path.findIndex((_step, depth) => valueAt(root, path.slice(0, depth + 1)) === undefined);
  return missing < 0 ? path.length : missing;
}

/** Leaves `root` as it is, since YAML aliases may share its parts. */
export function replacedAt(root: unknown, [step, ...rest]: Path, value: unknown): unknown {
  if (step === undefined) return value;
  return { ...(root as Mapping), [step]: replacedAt(valueAt(root, [step]), rest, value) };
}
