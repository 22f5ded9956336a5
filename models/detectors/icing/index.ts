import type { LearningKind } from '../detector.ts';
import { fitIcing } from './fit.ts';
import { type IcingModel, parametersSchema } from './parameters.ts';
import { findRoles } from './roles.ts';
import { IcingScorer, type IcingState } from './scorer.ts';
import { type Settings, settings } from './settings.ts';
import { summary } from './wording.ts';

/** The IEA Wind Task 19 method: power against a reference curve from warm weather. */
export const icing: LearningKind<Settings, IcingModel, IcingState> = {
  name: 'icing',
  learns: true,
  settings,
  parameters: parametersSchema,
  summary,
  leastThreshold: 1,
  ownThreshold: ({ band }) => band,
  // The scorer has already waited 30 minutes.
  clearsAfter: 1,
  columnsRead(columns, chosen) {
    const read = Object.values(findRoles(columns, chosen));
    return columns.filter((_, column) => read.includes(column));
  },
  // What matters is warm production, not length, and `fit` says so itself.
  leastRows: () => 1,
  fit: fitIcing,
  detector: (model, context) => new IcingScorer(model, context),
};
