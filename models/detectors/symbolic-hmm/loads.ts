import type { Random } from '../../../foundation/random.ts';
import { fitGaussian, meanOf } from '../../multivariate/gaussian.ts';
import type { Scale } from '../../multivariate/scaling.ts';

const RESTARTS = 3;
const MOST_ITERATIONS = 30;
const FEWEST_MEMBERS = 8;
/** A load's rows may span one season only, so its covariance is drawn towards that of all loads, by this weight. */
const PRIOR_ROWS_PER_INPUT = 400;

/** One k-means cluster of standardised rows, and how the inputs go together in it. */
export interface Load {
  readonly centre: number[];
  readonly mean: number[];
  /** Flat. */
  readonly covariance: number[];
  readonly rows: number;
}

/** Over the inputs that the point has. */
function squaredDistance(point: Float64Array, centre: ArrayLike<number>): number {
  let sum = 0;
  for (let input = 0; input < point.length; input++) {
    const step = point[input] - centre[input];
    if (!Number.isNaN(step)) sum += step * step;
  }
  return sum;
}

export function nearestOf(point: Float64Array, centres: readonly Float64Array[]): number {
  let nearest = 0;
  let least = Infinity;
  for (let at = 0; at < centres.length; at++) {
    const distance = squaredDistance(point, centres[at]);
    if (distance >= least) continue;
    least = distance;
    nearest = at;
  }
  return nearest;
}

/** k-means++. Gives fewer centres if there are fewer distinct points. */
function seedCentres(points: readonly Float64Array[], count: number, random: Random): Float64Array[] {
  const centres = [points[random.below(points.length)]];
  while (centres.length < count) {
    let total = 0;
    const cumulative = points.map((point) => (total += squaredDistance(point, centres[nearestOf(point, centres)])));
    if (total === 0) break;
    const drawn = total * random.uniform();
    centres.push(points[cumulative.findIndex((sum) => sum > drawn)]);
  }
  return centres;
}

/** Lloyd's algorithm. A cluster too small to describe is given up. */
function cluster(points: readonly Float64Array[], count: number, random: Random): Float64Array[][] {
  let centres = seedCentres(points, count, random);
  let groups: Float64Array[][] = [];
  for (let iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
    groups = centres.map(() => []);
    for (const point of points) groups[nearestOf(point, centres)].push(point);
    groups = groups.filter((group) => group.length >= FEWEST_MEMBERS);
    if (groups.length === 0) return [[...points]];
    const moved = groups.map(meanOf);
    if (moved.every((centre, at) => squaredDistance(centre, centres[at]) === 0)) break;
    centres = moved;
  }
  return groups;
}

function inertiaOf(groups: Float64Array[][], points: readonly Float64Array[]): number {
  const centres = groups.map(meanOf);
  return points.reduce((sum, point) => sum + squaredDistance(point, centres[nearestOf(point, centres)]), 0);
}

export function fitLoads(cleaned: Float64Array[], scales: readonly Scale[], count: number, random: Random): Load[] {
  const whole = cleaned.filter((point) => !point.includes(NaN));
  const points = whole.length >= cleaned.length / 2 ? whole : fitGaussian(cleaned, scales).points;
  const tries = Array.from({ length: RESTARTS }, () => cluster(points, count, random));
  const inertias = tries.map((groups) => inertiaOf(groups, points));
  const groups = tries[inertias.indexOf(Math.min(...inertias))];
  const fits = groups.map((group) => fitGaussian(group, scales));

  const pooled = new Float64Array(scales.length ** 2);
  fits.forEach(({ covariance }, load) => {
    for (let at = 0; at < pooled.length; at++) pooled[at] += (covariance[at] * groups[load].length) / points.length;
  });
  const priorRows = PRIOR_ROWS_PER_INPUT * scales.length;
  return fits.map(({ mean, covariance }, load) => {
    const rows = groups[load].length;
    const own = rows / (rows + priorRows);
    return {
      centre: [...meanOf(groups[load])],
      mean: [...mean],
      covariance: Array.from(covariance, (value, at) => own * value + (1 - own) * pooled[at]),
      rows: rows + priorRows,
    };
  });
}
