import { z } from 'zod';
import { duration, formatDuration, type Milliseconds } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import type { ModelVote } from '../model.ts';
import { ballotOf } from './vote.ts';

const DEFAULT_TAU = 0.5;
export const MOST_VERDICTS = 10_000;

export const voteKeys = {
  vote: duration(1)
    .optional()
    .describe('Turns on voting: an alarm needs a share of the verdicts in a window of this length to be abnormal.'),
  step: duration(1).optional().describe('With `vote`, the time from one verdict to the next. One row if left out.'),
  tau: z
    .number()
    .positive()
    .max(1)
    .optional()
    .describe(`With \`vote\`, the share of the verdicts that must be abnormal. ${DEFAULT_TAU} if left out.`),
};

export type VoteSettings = z.infer<z.ZodObject<typeof voteKeys>>;

/** The vote that these settings ask for, if any. What they leave out is taken from `base`. */
export function voteOf(settings: VoteSettings, interval: Milliseconds, base?: ModelVote): { vote?: ModelVote } {
  const { vote: window = base?.window, step = base?.step, tau = base?.tau } = settings;
  if (window === undefined) {
    if (step === undefined && tau === undefined) return {};
    throw new InputError('"step" and "tau" belong to voting. Give its window too, such as "vote" of 2h.');
  }
  if (step !== undefined && step > window) {
    throw new InputError(
      `"step" (${formatDuration(step)}) is longer than "vote" (${formatDuration(window)}). Shorten the step.`,
    );
  }
  const vote = { window, step: step ?? Math.min(interval, window), tau: tau ?? DEFAULT_TAU };
  if (ballotOf(vote, interval).verdicts <= MOST_VERDICTS) return { vote };
  throw new InputError(`A vote takes at most ${MOST_VERDICTS} verdicts. Shorten "vote", or lengthen "step".`);
}

/** The settings, as they are typed, that give this vote again. */
export function typedVote(vote: ModelVote | undefined): Record<string, unknown> {
  return vote ? { vote: `${vote.window}ms`, step: `${vote.step}ms`, tau: vote.tau } : {};
}
