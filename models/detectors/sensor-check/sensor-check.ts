import { z } from 'zod';
import type { Detector, DetectorContext, LearningKind } from '../detector.ts';
import { type PerInputState, perInput, seriesOf } from '../per-input.ts';
import { Checker, type CheckerState } from './checker.ts';
import { type Habits, habitsSchema, learnHabits } from './habits.ts';

type State = PerInputState<CheckerState>;

export function checkSensors(parameters: Habits[], context: DetectorContext<State>): Required<Detector<State>> {
  const checkers = parameters.map((habits, input) => new Checker(habits, context, context.state?.scorers[input]));
  return perInput(checkers, context.state);
}

export const sensorCheck: LearningKind<object, Habits[], State> = {
  name: 'sensor-check',
  learns: true,
  settings: z.strictObject({}),
  parameters: (inputCount) => z.array(habitsSchema).length(inputCount),
  leastThreshold: 1,
  leastRows: () => 48,
  fit: (rows, _settings, { inputs }) => inputs.map((_, input) => learnHabits(seriesOf(rows, input))),
  detector: checkSensors,
};
