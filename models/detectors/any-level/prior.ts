import { z } from 'zod';

export const SCALED_HABITS = ['jump', 'drift', 'spread'] as const;

/** What many stations have in common. Levels are in pumping bands, and rates in pump capacities, so it fits any. */
export const priorSchema = z.strictObject({
  stations: z.int().positive(),
  /** How much more a level moves in all weathers than in its first hours. */
  margins: z.record(z.enum(SCALED_HABITS), z.number().min(1)),
  /** Readings in a row that a healthy meter may repeat. */
  repeats: z.number().nonnegative(),
  /** A pump that starts turns the level down by at least this. */
  leastTurn: z.number().positive(),
  /** A pump stops within this of the usual stop level. */
  mostOffset: z.number().positive(),
});

export type Prior = z.infer<typeof priorSchema>;
