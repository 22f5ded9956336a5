import { z } from 'zod';
import { quantile, resolutionOf, sortedFinite } from '../../statistics.ts';
import type { Series } from '../per-input.ts';
import { newUsualPeak, observe, usualPeakSchema } from '../usual-peak.ts';
import { newProfile, slide } from './profile.ts';

export const LONGEST_WINDOW = 512;
export const MOST_TRAINED_SAMPLES = 6144;
/** A longer history is sampled in stretches of at least this many rows, and this many windows. */
const STRETCH_ROWS = 256;
const STRETCH_WINDOWS = 4;
/** Gaps up to this many intervals do not break a window. */
export const LONGEST_BRIDGE = 4;
/** A training window this many times stranger than is usual is a fault. */
const FAULT_RATIO = 4;
const USUAL_SHARE = 0.75;
/** Standardised samples are clipped here, so that a wild one cannot swamp the running sums. */
const LARGEST_SAMPLE = 1e4;

/** The healthy shapes of one input. */
export const referenceSchema = z
  .strictObject({
    window: z.int().min(2).max(LONGEST_WINDOW),
    levelWeight: z.number().min(0).max(1),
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
function chooseRows(rowCount: number, window: number): number[] {
  if (rowCount <= MOST_TRAINED_SAMPLES) return Array.from({ length: rowCount }, (_, row) => row);
  const length = Math.max(STRETCH_ROWS, STRETCH_WINDOWS * window);
  const stretches = Math.floor(MOST_TRAINED_SAMPLES / length);
  const stride = Math.floor((rowCount - length) / (stretches - 1));
  return Array.from(
    { length: stretches * length },
    (_, index) => Math.floor(index / length) * stride + (index % length),
  );
}

/** Each window's distance to the nearest that does not overlap it; NaN for a broken window. */
function selfDistances(samples: number[], isWhole: boolean[], window: number, levelWeight: number): number[] {
  if (isWhole.length === 0) return [];
  const profile = newProfile(Float64Array.from(samples), window);
  const allowed = Float64Array.from(isWhole, (whole) => (whole ? 0 : Infinity));
  for (const sample of samples.slice(0, window - 1)) slide(profile, sample, levelWeight);
  return isWhole.map((whole, start) => {
    profile.penalties.set(allowed);
    profile.penalties.fill(Infinity, Math.max(0, start - window + 1), start + window);
    const distance = slide(profile, samples[start + window - 1], levelWeight);
    return whole && Number.isFinite(distance) ? distance : NaN;
  });
}

export function learnReference({ values, steps }: Series, window: number, levelWeight: number): Reference {
  const sorted = sortedFinite(values);
  const step = resolutionOf(values);
  const centre = quantile(sorted, 0.5) || 0;
  const scale = Math.max(quantile(sorted, 0.95) - quantile(sorted, 0.05) || 0, step);
  const resolution = step / scale;
  const rows = chooseRows(values.length, window);
  const samples = rows.map((row) => standardise(values[row], { centre, scale }));

  let unbroken = 0;
  const endsWholeWindow = rows.map((row, index) => {
    unbroken = rows[index - 1] === row - 1 && steps[row] <= LONGEST_BRIDGE ? unbroken + 1 : 1;
    return unbroken >= window;
  });
  const isWhole = endsWholeWindow.slice(window - 1);
  const distances = selfDistances(samples, isWhole, window, levelWeight);
  const distance = newUsualPeak(distances.length, USUAL_SHARE);
  for (const each of distances) if (!Number.isNaN(each)) observe(distance, each);
  // From here on it sees every row, and should remember as long a time as the training covered.
  distance.blockRows = newUsualPeak(values.length, USUAL_SHARE).blockRows;
  const faultLevel = FAULT_RATIO * Math.max(distance.level, resolution);

  // A long fault looks strange only at its edges, since its middle matches itself; a wild level gives it away.
  const [low, high] = [0.1, 0.9].map((share) => standardise(quantile(sorted, share), { centre, scale }));
  const margin = FAULT_RATIO * Math.max(high - low, resolution);
  const isFlatAndWild = (start: number): boolean =>
    (samples[start] < low - margin || samples[start] > high + margin) &&
    samples.slice(start, start + window).every((sample) => sample === samples[start]);
  const excluded = [...isWhole.keys()].filter(
    (start) => !isWhole[start] || distances[start] > faultLevel || isFlatAndWild(start),
  );
  return { window, levelWeight, centre, scale, resolution, samples, excluded, distance };
}
