import { z } from 'zod';
import { duration, formatDuration, type Milliseconds } from '../../../foundation/duration.ts';
import { InputError } from '../../../foundation/errors.ts';
import type { LearningKind } from '../detector.ts';
import { type PerInputState, perInput, seriesOf } from '../per-input.ts';
import { LONGEST_WINDOW, learnReference, type Reference, referenceSchema } from './reference.ts';
import { Search, type SearchState } from './search.ts';

const DEFAULT_WINDOW = 12;
const SHORTEST_WINDOW = 4;

const settings = z.strictObject({
  window: duration(1)
    .optional()
    .describe(`Length of the stretches that are compared. By default, ${DEFAULT_WINDOW} rows.`),
  levelWeight: z
    .number()
    .min(0)
    .max(1)
    .default(0)
    .describe('How much a difference in level counts beside one in shape, from 0 to 1 (plain Euclidean distance).'),
});
type Settings = z.infer<typeof settings>;

function windowRows({ window }: Settings, interval: Milliseconds): number {
  const rows = window === undefined ? DEFAULT_WINDOW : Math.round(window / interval);
  if (rows >= SHORTEST_WINDOW && rows <= LONGEST_WINDOW) return rows;
  throw new InputError(
    `The window is ${rows} rows at one every ${formatDuration(interval)}, and must be ${SHORTEST_WINDOW} to ${LONGEST_WINDOW}. Change "window" or "interval".`,
  );
}

export const discord: LearningKind<Settings, Reference[], PerInputState<SearchState>> = {
  name: 'discord',
  learns: true,
  settings,
  parameters: (inputCount) => z.array(referenceSchema).length(inputCount),
  leastThreshold: 5,
  leastRows: (chosen, interval) => Math.max(48, 4 * windowRows(chosen, interval)),
  fit: (rows, chosen, { inputs, interval }) =>
    inputs.map((_, input) => learnReference(seriesOf(rows, input), windowRows(chosen, interval), chosen.levelWeight)),
  detector: (parameters, context) =>
    perInput(
      parameters.map((reference, input) => new Search(reference, context, context.state?.scorers[input])),
      context.state,
    ),
};
