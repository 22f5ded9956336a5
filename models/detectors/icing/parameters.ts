import { z } from 'zod';
import type { Wiring } from './periods.ts';
import type { Reference } from './reference.ts';
import { ABSENT } from './roles.ts';
import { MOST_CURVE_POINTS } from './settings.ts';

export interface IcingModel extends Wiring {
  readonly inputCount: number;
  readonly reference: Reference;
  readonly rated: number;
  /** How many periods the reference was learnt from; 0 for an imported curve. */
  readonly referencePeriods: number;
  /** How far beyond the median power must be to raise an alarm, where 1 is P10 or P90. */
  readonly band: number;
  readonly icingBelow: number;
}

export function parametersSchema(inputCount: number): z.ZodType<IcingModel> {
  const needed = z.int().min(0).lt(inputCount);
  const optional = z.int().min(ABSENT).lt(inputCount);
  const line = z.array(z.number()).min(1).max(MOST_CURVE_POINTS);
  return z.strictObject({
    inputCount: z.literal(inputCount),
    roles: z.strictObject({
      wind: needed,
      power: needed,
      temperature: needed,
      status: optional,
      curtailment: optional,
      heating: optional,
    }),
    elevation: z.number(),
    normalStatus: z.number().optional(),
    iceStatus: z.number().optional(),
    fullLimit: z.number().optional(),
    reference: z
      .strictObject({ winds: line, median: line, p10: line, p90: line })
      .refine((lines) => Object.values(lines).every(({ length }) => length === lines.winds.length)),
    rated: z.number().positive(),
    referencePeriods: z.int().min(0),
    band: z.number().positive(),
    icingBelow: z.number(),
  });
}
