import { z } from 'zod';
import { duration } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { suggest } from '../../foundation/suggestion.ts';
import type { Kind } from '../detectors/detector.ts';
import { voteKeys } from './vote-settings.ts';

/** What training takes for every kind. */
export const sharedSettings = z.strictObject({
  falseAlarmsPerMonth: z.number().positive().default(1).describe('How many false alarms a month are acceptable.'),
  interval: duration(1).optional().describe("Time from one row to the next. By default, the slowest column's."),
  seed: z.int().default(1).describe('Seeds whatever is random in training.'),
  ...voteKeys,
});

export type SharedSettings = z.infer<typeof sharedSettings>;

/** Checks the shared settings and the kind's own, and reports every mistake at once. If `isPartial`, none is required. */
export function parseSettings(kind: Kind, typed: Record<string, unknown>, { isPartial = false } = {}): SharedSettings {
  const schema = sharedSettings.extend((isPartial ? kind.settings.partial() : kind.settings).shape);
  const result = schema.safeParse(typed);
  if (result.success) return result.data as SharedSettings;
  const mistakes = result.error.issues.flatMap((issue) => {
    if (issue.code === 'unrecognized_keys') {
      return issue.keys.map(
        (key) => `${kind.name} has no setting "${key}". ${suggest(key, Object.keys(schema.shape))}`,
      );
    }
    const key = String(issue.path[0]);
    return key in typed ? `Setting "${key}": ${issue.message}.` : `${kind.name} needs the setting "${key}".`;
  });
  throw new InputError(mistakes.join('\n'));
}
