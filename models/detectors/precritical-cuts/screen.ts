import { addOuter, componentsOf, meanOf } from '../../multivariate/gaussian.ts';
import type { Cut, Screen } from './parameters.ts';

/** Few axes keep the linear programs small, and the cuts from fitting noise. */
const MOST_AXES = 10;
const MOST_SAMPLED = 2000;
const LEAST_SPREAD = 1e-3;
/** The screen is to be sensitive, so it stops well short of the nearest dangerous row. */
const RADIUS_SHARE = 0.8;

type Projection = Pick<Screen, 'centre' | 'axes'>;

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at] * b[at];
  return sum;
}

/** At most `most` items, evenly spaced. */
export function thinned<Item>(items: readonly Item[], most: number): readonly Item[] {
  if (items.length <= most) return items;
  return Array.from({ length: most }, (_, at) => items[Math.floor(((at + 0.5) * items.length) / most)]);
}

export function project(
  { centre, axes }: Projection,
  features: Float64Array,
  point: Float64Array = new Float64Array(axes.length),
): Float64Array {
  for (let axis = 0; axis < axes.length; axis++) {
    const weights = axes[axis];
    let sum = 0;
    for (let at = 0; at < features.length; at++) sum += weights[at] * (features[at] - centre[at]);
    point[axis] = sum;
  }
  return point;
}

/** How far a point lies outside the screen: the root of Hotelling's statistic, less the radius. */
export function beyondScreen({ radius }: Pick<Screen, 'radius'>, point: Float64Array): number {
  return Math.sqrt(dot(point, point)) - radius;
}

export function beyondCut({ normal, offset }: Pick<Cut, 'normal' | 'offset'>, point: Float64Array): number {
  return dot(normal, point) + offset;
}

/** A cut's weights on the features themselves. */
export function featureWeights({ centre, axes }: Screen, { normal }: Cut): number[] {
  return centre.map((_, feature) => axes.reduce((sum, axis, at) => sum + normal[at] * axis[feature], 0));
}

function spreadsOf(points: readonly Float64Array[]): Float64Array {
  const squares = meanOf(points.map((point) => point.map((value) => value * value)));
  return squares.map((square) => Math.max(LEAST_SPREAD, Math.sqrt(square)));
}

/** Principal components about the safe mean. Both classes weigh the same, so that the ways to fail come first. */
export function fitScreen(safe: readonly Float64Array[], dangerous: readonly Float64Array[]): Omit<Screen, 'clears'> {
  const samples = [safe, dangerous].map((rows) => thinned(rows, MOST_SAMPLED));
  const centre = [...meanOf(samples[0])];
  const centred = samples.map((rows) => rows.map((row) => row.map((value, at) => value - centre[at])));
  const spreads = spreadsOf(centred[0]);
  const standardised = (vector: ArrayLike<number>): number[] => Array.from(vector, (value, at) => value / spreads[at]);
  const moments = new Float64Array(centre.length ** 2);
  for (const rows of centred) for (const row of rows) addOuter(moments, standardised(row), 0.5 / rows.length);

  const leading = componentsOf(moments, samples[0].length).axes.slice(0, MOST_AXES).map(standardised);
  const widths = spreadsOf(samples[0].map((row) => project({ centre, axes: leading }, row)));
  const axes = leading
    .map((axis, at) => axis.map((weight) => weight / widths[at]))
    .filter((_, at) => at === 0 || widths[at] > LEAST_SPREAD);
  const distanceOf = (row: Float64Array): number => beyondScreen({ radius: 0 }, project({ centre, axes }, row));
  const nearest = dangerous.reduce((least, row) => Math.min(least, distanceOf(row)), Infinity);
  return { centre, axes, radius: RADIUS_SHARE * nearest };
}
