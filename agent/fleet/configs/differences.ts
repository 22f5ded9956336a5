import { isFixed, plainValue, type Settings } from '../../config/settings.ts';
import type { Difference } from './site-plan.ts';

export const isSame = (one?: string, other?: string): boolean =>
  (one && plainValue(one)) === (other && plainValue(other));

/** In what a release can replace or, with `fixed`, in what it cannot. */
export function differencesOf(before: Settings, after: Settings, fixed = false): Difference[] {
  return Object.keys({ ...after, ...before })
    .filter((setting) => isFixed(setting) === fixed && !isSame(before[setting], after[setting]))
    .map((setting) => ({ setting, from: before[setting], to: after[setting] }));
}
