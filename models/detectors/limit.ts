import { z } from 'zod';
import { duration } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { formatQuantity } from '../../foundation/quantity.ts';
import type { Rule, RuleKind, Verdict } from './detector.ts';

/** With no deadband set, a reading within this share of the limit is marginal. */
const MARGIN = 0.02;

const settings = z.strictObject({
  above: z.number().optional().describe('Alarm when a reading is above this.'),
  below: z.number().optional().describe('Alarm when a reading is below this.'),
  for: duration().prefault('0s').describe('How long the condition must last before the alarm is raised.'),
  deadband: z
    .number()
    .nonnegative()
    .optional()
    .describe(
      'How far back inside the limit a reading must come to clear the alarm. Without it, 2% of the limit clears at once, and less after 20 readings.',
    ),
});
const parameters = settings.extend({ for: z.number().nonnegative() });
type Limit = z.infer<typeof parameters>;

/** Enough digits that a reading just past the limit does not print as the limit. */
function digitsToTellApart(value: number, bound: number): number {
  let digits = 4;
  while (digits < 12 && value !== bound && value.toPrecision(digits) === bound.toPrecision(digits)) digits++;
  return digits;
}

function limitRule({ above = Infinity, below = -Infinity, deadband, for: delay }: Limit): Rule {
  const score = (value: number): number => Math.max(value - above, below - value);
  const nearerBound = (value: number): number => (value - above > below - value ? above : below);
  return {
    delay,
    score,
    judge(value): Verdict {
      const inside = -score(value);
      if (inside < 0) return 'breach';
      // The allowance lets 4.1 count as 0.1 inside 4.2, whichever way the subtraction rounds.
      if (deadband !== undefined) return inside < deadband * (1 - 1e-9) ? 'held' : 'normal';
      return inside < MARGIN * Math.abs(nearerBound(value)) ? 'marginal' : 'normal';
    },
    describe(value, { unit }) {
      const bound = nearerBound(value);
      const side = bound === above ? 'above' : 'below';
      const reading = formatQuantity(value, unit, digitsToTellApart(value, bound));
      return `${reading}, ${score(value) > 0 ? '' : 'no longer '}${side} ${formatQuantity(bound, unit, 12)}`;
    },
  };
}

export const limit: RuleKind<Limit, Limit> = {
  name: 'limit',
  learns: false,
  settings,
  parameters: () => parameters.refine(({ above, below }) => above !== undefined || below !== undefined),
  configure({ above, below, deadband, for: delay }) {
    if (above === undefined && below === undefined) throw new InputError('A limit needs "above", "below" or both.');
    const room = (above ?? Infinity) - (below ?? -Infinity);
    if (room <= 0) {
      throw new InputError(`Every reading is above ${above} or below ${below}. Make "above" the higher of the two.`);
    }
    if (2 * (deadband ?? 0) >= room) {
      throw new InputError(
        `With a deadband of ${deadband} the alarm could never clear. Make it less than ${room / 2}.`,
      );
    }
    return { above, below, for: delay, deadband };
  },
  rule: limitRule,
};
