import { z } from 'zod';
import { DAY, duration, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import type { Model } from '../../models/model.ts';
import { typedVote, voteKeys } from '../../models/pipeline/vote-settings.ts';

const DEFAULT_LEARN: Milliseconds = 14 * DAY;
const DEFAULT_RETRAIN: Milliseconds = 30 * DAY;

export const learningKeys = {
  learn: duration(SECOND)
    .optional()
    .describe('How long to watch before training a model on the gateway. Without `model`, 14d if left out.'),
  retrain: z
    .union([z.literal(false), duration(SECOND)], { error: 'must be false, or a duration with its unit, such as 30d' })
    .optional()
    .describe('How often to train again, or false for never. With `learn`, 30d if left out.'),
  falseAlarmsPerMonth: z
    .number()
    .positive()
    .optional()
    .describe('How many false alarms a month a model trained on the gateway may raise. 1 if left out.'),
  interval: duration(1)
    .optional()
    .describe('Time from one row to the next in a model trained on the gateway. If left out, it suits `learn`.'),
  ...voteKeys,
};

/** How a monitor gets a model from the store. */
export interface LearningPlan {
  /** False for a pretrained model that is replaced only on a schedule or at an operator's word. */
  readonly learnsAtOnce: boolean;
  /** The least history that a model is trained on. */
  readonly learn: Milliseconds;
  readonly retrain: Milliseconds | false;
  readonly interval?: Milliseconds;
  readonly falseAlarmsPerMonth: number;
  /** The kind's own and those of voting, as typed. */
  readonly settings: Record<string, unknown>;
  /** The gateway has no labels, so such a model is never replaced there. */
  readonly needsLabels?: boolean;
}

export function planLearning(
  keys: z.infer<z.ZodObject<typeof learningKeys>>,
  settings: Record<string, unknown>,
  given: Model | undefined,
): LearningPlan {
  const learnsAtOnce = !given || keys.learn !== undefined;
  // As much history as the pretrained model had is enough to replace it.
  const givenHistory = given?.training ? given.training.rows * given.interval : Infinity;
  const learn = keys.learn ?? Math.min(DEFAULT_LEARN, givenHistory);
  return {
    learnsAtOnce,
    learn,
    retrain: keys.retrain ?? (learnsAtOnce && DEFAULT_RETRAIN),
    interval: keys.interval ?? (learnsAtOnce ? undefined : given?.interval),
    falseAlarmsPerMonth: keys.falseAlarmsPerMonth ?? given?.training?.falseAlarmsPerMonth ?? 1,
    settings: { ...typedVote(given?.vote), ...settings },
  };
}
