import { z } from 'zod';
import type { LearningKind } from '../detector.ts';
import { sensorCheck } from '../sensor-check/sensor-check.ts';
import { type Choice, choiceSchema, choose, summarise } from './choice.ts';
import { type CommitteeState, committee } from './committee.ts';

export const auto: LearningKind<object, Choice, CommitteeState> = {
  name: 'auto',
  learns: true,
  settings: z.strictObject({}),
  parameters: choiceSchema,
  leastThreshold: 1,
  scalesItself: true,
  leastRows: sensorCheck.leastRows,
  fit: (rows, _settings, context) => choose(rows, context),
  detector: committee,
  summary: summarise,
};
