import { z } from 'zod';

/** Each input gives its smoothed level, its change since the run's start, and its trend, in this order. */
export const FEATURES = ['level', 'change since the start', 'trend'] as const;
export const MOST_CUTS = 8;
/** A row is pre-critical if it scores above this. */
export const THRESHOLD = 1;
/** Wear nears the boundary slowly, so an alarm that cleared sooner would come and go. */
export const CLEARS_AFTER = 10;

const share = z.number().min(0).max(1);
const count = z.number().int().nonnegative();
const range = z.tuple([z.number(), z.number()]);

export function parametersFor(inputCount: number) {
  const perInput = z.array(z.number()).length(inputCount);
  const perFeature = z.array(z.number()).length(FEATURES.length * inputCount);
  const input = z.strictObject({
    centre: z.number(),
    /** 0 for an input that never moved, and is not used. */
    spread: z.number().nonnegative(),
    /** In spreads from the centre: where readings lay, and where runs started. */
    readings: range,
    starts: range,
  });
  return z
    .strictObject({
      sensing: z.strictObject({
        /** The usual length of a labelled stretch, in rows. It sets how far features are smoothed. */
        span: z.number().min(3),
        inputs: z.array(input).length(inputCount),
        /** Of the standardised inputs, for estimating a missing one. */
        components: z.strictObject({
          variances: z.array(z.number().positive()).length(inputCount),
          axes: z.array(perInput).length(inputCount),
        }),
      }),
      /** Safe rows have mean 0 and variance 1 along each axis. Those within the radius are not suspects. */
      screen: z.strictObject({
        centre: perFeature,
        axes: z.array(perFeature).min(1),
        radius: z.number(),
        clears: share,
      }),
      /** Unit normals on the screen's axes, towards danger. `clears` is a share of all safe training rows. */
      cuts: z
        .array(z.strictObject({ normal: z.array(z.number()), offset: z.number(), clears: share }))
        .min(1)
        .max(MOST_CUTS),
      /** How far every cut is moved to the safe side. */
      margin: z.number(),
      unseen: z.strictObject({
        runs: count,
        sensitivity: share,
        specificity: share,
        faults: count,
        missedFaults: count,
        /** In ms, up to the end of the labelled stretch. */
        medianWarning: z.number().nonnegative(),
        shortestWarning: z.number().nonnegative(),
      }),
    })
    .refine(({ screen, cuts }) => cuts.every(({ normal }) => normal.length === screen.axes.length), {
      message: 'Each cut needs a weight for each axis of the screen',
    });
}

export type CutsModel = z.infer<ReturnType<typeof parametersFor>>;
export type Sensing = CutsModel['sensing'];
export type Screen = CutsModel['screen'];
export type Cut = CutsModel['cuts'][number];
export type Unseen = CutsModel['unseen'];
