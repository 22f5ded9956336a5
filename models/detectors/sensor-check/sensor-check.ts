import { z } from 'zod';
import type { LearningKind } from '../detector.ts';
import { type PerInputState, perInput, seriesOf } from '../per-input.ts';
import { Checker, type CheckerState } from './checker.ts';
import { type Habits, habitsSchema, learnHabits } from './habits.ts';

export const sensorCheck: LearningKind<object, Habits[], PerInputState<CheckerState>> = {
  name: 'sensor-check',
  learns: true,
  settings: z.strictObject({}),
  parameters: (inputCount) => z.array(habitsSchema).length(inputCount),
  leastThreshold: 1,
  leastRows: () => 48,
  fit: (rows, _settings, { inputs }) => inputs.map((_, input) => learnHabits(seriesOf(rows, input))),
  detector: (parameters, context) =>
    perInput(
      parameters.map((habits, input) => new Checker(habits, context, context.state?.scorers[input])),
      context.state,
    ),
};
