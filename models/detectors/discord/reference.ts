import { z } from 'zod';
import { quantile, resolutionOf, sortedFinite } from '../../statistics.ts';
import type { Series } from '../per-input.ts';
import { newUsualPeak, observe, type UsualPeak, usualPeakSchema } from '../usual-peak.ts';
import { SelfJoin } from './self-join.ts';

export const LONGEST_WINDOW = 512;
export const SHORTEST_WINDOW = 4;
/** A year at 5 min. */
export const MOST_TRAINED_SAMPLES = 105_120;
/** A longer history is sampled in stretches of at least this many rows, and this many windows. */
const STRETCH_ROWS = 256;
const STRETCH_WINDOWS = 4;
/** Gaps up to this many intervals do not break a window. */
export const LONGEST_BRIDGE = 4;
/** A training window this many times stranger than is usual is a fault. */
const FAULT_RATIO = 4;
/** A signal that once stood still for this share of its history may do so for any time. */
const RESTING_SHARE = 0.25;
const USUAL_SHARE = 0.75;
/** Standardised samples are clipped here, so that a wild one cannot swamp the running sums. */
const LARGEST_SAMPLE = 1e4;

/** The healthy shapes of one input. */
export const referenceSchema = z
  .strictObject({
    window: z.int().min(2).max(LONGEST_WINDOW),
    levelWeight: z.number().min(0).max(1),
    /** Rows by which a match may be warped; absent for Euclidean distance. */
    band: z.int().min(1).max(LONGEST_WINDOW).optional(),
    /** The most repeats of one value when healthy; absent for a signal that may rest for any time. */
    longestFlat: z.int().nonnegative().optional(),
    centre: z.number(),
    scale: z.number().positive(),
    /** Standardised, as are the samples and the distances. */
    resolution: z.number().positive(),
    samples: z.array(z.number().min(-LARGEST_SAMPLE).max(LARGEST_SAMPLE)).max(MOST_TRAINED_SAMPLES),
    /** Starts of the windows that span a gap or a fault. */
    excluded: z.array(z.int().nonnegative()).max(MOST_TRAINED_SAMPLES),
    distance: usualPeakSchema,
  })
  .readonly();

export type Reference = z.infer<typeof referenceSchema>;

export function standardise(value: number, { centre, scale }: Pick<Reference, 'centre' | 'scale'>): number {
  return Math.max(-LARGEST_SAMPLE, Math.min(LARGEST_SAMPLE, (value - centre) / scale));
}

/** Every row of a short history, or stretches spread evenly over a long one. */
function chooseRows(rowCount: number, window: number, most: number): number[] {
  if (rowCount <= most) return Array.from({ length: rowCount }, (_, row) => row);
  const length = Math.max(STRETCH_ROWS, STRETCH_WINDOWS * window);
  const stretches = Math.floor(most / length);
  const stride = Math.floor((rowCount - length) / (stretches - 1));
  return Array.from(
    { length: stretches * length },
    (_, index) => Math.floor(index / length) * stride + (index % length),
  );
}

/** Only each block's maximum counts, so only the windows that could be it are searched in full. */
function usualDistance(join: SelfJoin): UsualPeak {
  const { bounds } = join;
  const judged = [...bounds.keys()].filter((start) => !Number.isNaN(bounds[start]));
  const peak = newUsualPeak(bounds.length, USUAL_SHARE);
  for (let first = 0; first < judged.length; first += peak.blockRows) {
    const block = judged.slice(first, first + peak.blockRows);
    join.strangest(block);
    for (const start of block) observe(peak, bounds[start]);
  }
  return peak;
}

export function learnReference(
  { values, steps }: Series,
  window: number,
  levelWeight: number,
  { band, mostSamples = MOST_TRAINED_SAMPLES }: { readonly band?: number; readonly mostSamples?: number } = {},
): Reference {
  const sorted = sortedFinite(values);
  const step = resolutionOf(values);
  const centre = quantile(sorted, 0.5) || 0;
  const scale = Math.max(quantile(sorted, 0.95) - quantile(sorted, 0.05) || 0, step);
  const resolution = step / scale;
  const rows = chooseRows(values.length, window, mostSamples);
  // Digits far below the sensor's resolution would only swell the model file.
  const grid = 10 ** Math.min(7, Math.ceil(-Math.log10(resolution)) + 2);
  const samples = rows.map((row) => Math.round(grid * standardise(values[row], { centre, scale })) / grid + 0);

  let unbroken = 0;
  const endsWholeWindow = rows.map((row, index) => {
    unbroken = rows[index - 1] === row - 1 && steps[row] <= LONGEST_BRIDGE ? unbroken + 1 : 1;
    return unbroken >= window;
  });
  const isWhole = endsWholeWindow.slice(window - 1);
  const join = new SelfJoin(Float64Array.from(samples), isWhole, window, { levelWeight });
  let distance = usualDistance(join);
  const faultLevel = FAULT_RATIO * Math.max(distance.level, resolution);
  const isFault = isWhole.map((_, start) => join.isStrangerThan(start, faultLevel));
  if (band) {
    join.warp(band);
    distance = usualDistance(join);
  }
  join.close();
  // From here on it sees every row, and should remember as long a time as the training covered.
  distance.blockRows = newUsualPeak(values.length, USUAL_SHARE).blockRows;

  // A long fault looks strange only at its edges, since its middle matches itself; a wild level gives it away.
  const [low, high] = [0.1, 0.9].map((share) => standardise(quantile(sorted, share), { centre, scale }));
  const margin = FAULT_RATIO * Math.max(high - low, resolution);
  const isFlatAndWild = (start: number): boolean =>
    (samples[start] < low - margin || samples[start] > high + margin) &&
    samples.slice(start, start + window).every((sample) => sample === samples[start]);
  const excluded = [...isWhole.keys()].filter((start) => !isWhole[start] || isFault[start] || isFlatAndWild(start));
  let longestFlat = 0;
  for (let row = 1, repeats = 0; row < values.length; row++) {
    repeats = values[row] === values[row - 1] ? repeats + 1 : 0;
    longestFlat = Math.max(longestFlat, repeats);
  }
  const flat = longestFlat < RESTING_SHARE * values.length ? { longestFlat } : {};
  return {
    window,
    levelWeight,
    ...(band ? { band } : {}),
    ...flat,
    centre,
    scale,
    resolution,
    samples,
    excluded,
    distance,
  };
}
