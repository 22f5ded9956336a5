import { z } from 'zod';
import { DAY, duration, SECOND } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { wordIssue } from '../config/issue-wording.ts';

const name = z.string().min(1).max(200);
const signed = z.strictObject({
  by: z.string().trim().min(1).max(100),
  reason: z.string().max(500).optional(),
});
/** Nothing is silenced for ever: a shelf that is forgotten must come back. */
const timed = signed.extend({ for: duration(SECOND, 90 * DAY).optional(), end: z.boolean().optional() });

const actionSchema = z.discriminatedUnion('action', [
  signed.extend({ action: z.literal('ack'), target: name.optional(), normal: z.boolean().optional() }),
  timed.extend({ action: z.literal('shelve'), target: name }),
  timed.extend({ action: z.literal('maintenance'), target: name.optional() }),
  signed.extend({ action: z.literal('relearn'), target: name, restore: z.boolean().optional() }),
]);

export type Action = z.output<typeof actionSchema>;

function sentenceOf({ path: [key], message }: z.core.$ZodIssue): string {
  const isOption = key !== undefined && key !== 'target' && key !== 'action';
  const subject = isOption ? `--${String(key)}` : `The ${String(key ?? 'request')}`;
  return `${subject} ${message.replace(/(?<![.?])$/, '.')}`;
}

export function parseAction(request: unknown): Action {
  const { data, error } = actionSchema.safeParse(request, {
    error: (issue) => (issue.code === 'unrecognized_keys' ? `has no key "${issue.keys[0]}"` : wordIssue(issue)),
  });
  if (!data) throw new InputError(error.issues.map(sentenceOf).join('\n'));
  const isTimed = data.action === 'shelve' || data.action === 'maintenance';
  if (isTimed && (data.for === undefined) === !data.end)
    throw new InputError('Give either --for, such as --for 4h, or --end.');
  return data;
}
