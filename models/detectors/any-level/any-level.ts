import { z } from 'zod';
import { formatQuantity } from '../../../foundation/quantity.ts';
import { auto } from '../auto/auto.ts';
import type { LearningKind } from '../detector.ts';
import { type PerInputState, perInput } from '../per-input.ts';
import { type Prior, priorSchema } from './prior.ts';
import { LevelScorer, type LevelState } from './scorer.ts';

type Parameters = { readonly prior: Prior } | { readonly own: unknown };

const successor = auto as LearningKind;
const percent = (share: number): string => `${formatQuantity(100 * share, undefined, 2)}%`;

/** As shipped, it scales itself to any wet well. Trained on one station, it is that station's own `auto` model. */
export const anyLevel: LearningKind<unknown, Parameters> = {
  ...successor,
  name: 'any-level',
  parameters: (inputCount) =>
    z.union([z.strictObject({ prior: priorSchema }), z.strictObject({ own: successor.parameters(inputCount) })]),
  fit: (rows, settings, context) => ({ own: successor.fit(rows, settings, context) }),
  detector(parameters, context) {
    if ('own' in parameters) return successor.detector(parameters.own, context);
    const saved = context.state as PerInputState<LevelState> | undefined;
    return perInput([new LevelScorer(parameters.prior, context, saved?.scorers[0])], saved);
  },
  summary(parameters, inputs) {
    if ('own' in parameters) return successor.summary?.(parameters.own, inputs) ?? [];
    const { stations, leastTurn, mostOffset } = parameters.prior;
    return [
      `Learnt from ${stations} simulated stations. It scales itself to a well from its first cycles, and is silent until then.`,
      `A pump must start with ${percent(leastTurn)} of the usual capacity, and stop within ${percent(mostOffset)} of the pumping band of the usual level.`,
    ];
  },
};
