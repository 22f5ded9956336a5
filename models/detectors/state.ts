import { z } from 'zod';
import { duration } from '../../foundation/duration.ts';
import { formatQuantity } from '../../foundation/quantity.ts';
import type { Rule, RuleKind } from './detector.ts';

const settings = z.strictObject({
  is: z
    .union([z.boolean(), z.number()], { error: 'must be true, false or a number' })
    .describe(
      "Alarm when a reading is this: true (anything but 0), false (0), a number such as a fault code, or in a monitor the name of one of the point's `states`.",
    ),
  for: duration().prefault('0s').describe('How long the condition must last before the alarm is raised.'),
});
const parameters = settings.extend({ for: z.number().nonnegative() });
type State = z.infer<typeof parameters>;

function stateRule({ is, for: delay }: State): Rule {
  const matches = (value: number): boolean => (typeof is === 'boolean' ? (value !== 0) === is : value === is);
  return {
    delay,
    score: (value) => (matches(value) ? 1 : 0),
    judge: (value) => (matches(value) ? 'breach' : 'normal'),
    describe(value, { unit, states }) {
      if (states?.[value]) return states[value];
      const isBit = typeof is === 'boolean' && (value === 0 || value === 1);
      return isBit ? String(value === 1) : formatQuantity(value, unit, 12);
    },
  };
}

export const state: RuleKind<State, State> = {
  name: 'state',
  learns: false,
  settings,
  parameters: () => parameters,
  configure: ({ is, for: delay }) => ({ is, for: delay }),
  rule: stateRule,
};
