import { z } from 'zod';
import { duration, formatDuration, type Milliseconds } from '../../../foundation/duration.ts';
import { InputError } from '../../../foundation/errors.ts';
import type { LearningKind } from '../detector.ts';
import { type PerInputState, perInput, seriesOf } from '../per-input.ts';
import {
  LONGEST_WINDOW,
  learnReference,
  MOST_TRAINED_SAMPLES,
  type Reference,
  referenceSchema,
  SHORTEST_WINDOW,
} from './reference.ts';
import { Search, type SearchState } from './search.ts';
import { DISTANCES, defaultBand } from './warp.ts';

const DEFAULT_WINDOW = 12;
/** Shared among the inputs, so that a model of many still fits its file. */
const MOST_MODEL_SAMPLES = 16 * MOST_TRAINED_SAMPLES;

const settings = z.strictObject({
  window: duration(1)
    .optional()
    .describe(`Length of the stretches that are compared. By default, ${DEFAULT_WINDOW} rows.`),
  distance: z
    .enum(DISTANCES)
    .default('euclidean')
    .describe(
      'How stretches are compared: row by row, or by dynamic time warping, which forgives small shifts in time.',
    ),
  band: duration(1)
    .optional()
    .describe('With `distance: dtw`, the largest shift in time. By default, a tenth of the window.'),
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

function bandRows(chosen: Settings, interval: Milliseconds): number | undefined {
  if (chosen.distance !== 'dtw') {
    if (chosen.band === undefined) return undefined;
    throw new InputError('"band" is for time warping. Set "distance" to dtw, or leave "band" out.');
  }
  const window = windowRows(chosen, interval);
  const rows = chosen.band === undefined ? defaultBand(window) : Math.round(chosen.band / interval);
  if (rows >= 1 && rows < window) return rows;
  throw new InputError(
    `The band is ${rows} rows at one every ${formatDuration(interval)}, and must be 1 to ${window - 1}. Change "band".`,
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
    inputs.map((_, input) =>
      learnReference(seriesOf(rows, input), windowRows(chosen, interval), chosen.levelWeight, {
        band: bandRows(chosen, interval),
        mostSamples: Math.min(MOST_TRAINED_SAMPLES, Math.floor(MOST_MODEL_SAMPLES / inputs.length)),
      }),
    ),
  detector: (parameters, context) =>
    perInput(
      parameters.map((reference, input) => new Search(reference, context, context.state?.scorers[input])),
      context.state,
    ),
};
