import { type Constraint, solve } from 'yalps';
import { meanOf } from '../../multivariate/gaussian.ts';
import type { Cut } from './parameters.ts';
import { beyondCut, dot, thinned } from './screen.ts';

const SAFE_PER_PROGRAM = 200;
const DANGEROUS_PER_ROUND = 15;
const MOST_ROUNDS = 10;
/** In the first rounds the safe sample moves to the rows near the cut, since the others cost nothing. */
const FOCUSING_ROUNDS = 3;
/** On the program's scale, where dangerous rows are at 1 or more, and safe rows cost nothing from -1 down. */
const NEAR = -2;
const TOLERANCE = 1e-6;
const L1_PENALTY = 0.003;
const CLUSTER_AXES = 2;

type Plane = Pick<Cut, 'normal' | 'offset'>;
type Points = readonly Float64Array[];

/** Keeps each dangerous point at 1 or more, and minimises the safe points' hinge loss plus an L1 term. */
function solveProgram(safe: Points, safeWeight: number, dangerous: Points): Plane | undefined {
  const points = [...dangerous, ...safe];
  const sideOf = (row: number): number => (row < dangerous.length ? 1 : -1);
  const constraints = new Map<string | number, Constraint>(points.map((_, row) => [row, { min: 1 }]));
  const variables = new Map<string, [string | number, number][]>();
  // The solver's variables are never negative, so a free one is the difference of two.
  const addFree = (name: string, cost: number, coefficient: (point: Float64Array) => number): void => {
    for (const sign of [1, -1]) {
      const column = points.map((point, row): [number, number] => [row, sign * sideOf(row) * coefficient(point)]);
      variables.set(`${name} ${sign}`, [['cost', cost], ...column]);
    }
  };
  const axes = [...points[0].keys()];
  for (const axis of axes) addFree(`weight ${axis}`, L1_PENALTY, (point) => point[axis]);
  addFree('offset', 0, () => 1);
  for (let row = dangerous.length; row < points.length; row++) {
    variables.set(`loss ${row}`, [
      ['cost', safeWeight],
      [row, 1],
    ]);
  }
  const solution = solve({ direction: 'minimize', objective: 'cost', constraints, variables });
  if (solution.status !== 'optimal') return undefined;
  const values = new Map(solution.variables);
  const free = (name: string): number => (values.get(`${name} 1`) ?? 0) - (values.get(`${name} -1`) ?? 0);
  return { normal: axes.map((axis) => free(`weight ${axis}`)), offset: free('offset') };
}

/** Solves on working sets, adding the dangerous points that the last solution left out. */
function cutOff(safe: Points, dangerous: Points): Plane | undefined {
  const kept = [...thinned(dangerous, DANGEROUS_PER_ROUND)];
  let near = safe;
  let plane: Plane | undefined;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const sample = thinned(near, SAFE_PER_PROGRAM);
    const solved = solveProgram(sample, near.length / sample.length / safe.length, kept);
    if (!solved || dot(solved.normal, solved.normal) < TOLERANCE) break;
    plane = solved;
    const lost = dangerous.filter((point) => beyondCut(solved, point) < 1 - TOLERANCE);
    if (lost.length === 0 && (round >= FOCUSING_ROUNDS || sample === safe)) break;
    lost.sort((a, b) => beyondCut(solved, a) - beyondCut(solved, b));
    kept.push(...thinned(lost.slice(0, 4 * DANGEROUS_PER_ROUND), DANGEROUS_PER_ROUND), ...lost.slice(0, 1));
    if (round >= FOCUSING_ROUNDS) continue;
    const nearer = safe.filter((point) => beyondCut(solved, point) > NEAR);
    if (nearer.length >= SAFE_PER_PROGRAM) near = nearer;
  }
  if (!plane) return undefined;
  const length = Math.sqrt(dot(plane.normal, plane.normal));
  const normal = plane.normal.map((weight) => weight / length);
  return { normal, offset: -dangerous.reduce((least, point) => Math.min(least, dot(normal, point)), Infinity) };
}

/** All the safe points, then, for when they surround the dangerous ones, those on each side of them. */
function* clustersOf(safe: Points, dangerous: Points): Generator<Points> {
  yield safe;
  const middle = meanOf(dangerous);
  for (let axis = 0; axis < Math.min(CLUSTER_AXES, middle.length); axis++) {
    for (const side of [1, -1]) {
      const cluster = safe.filter((point) => side * (point[axis] - middle[axis]) > 0);
      if (cluster.length < safe.length) yield cluster;
    }
  }
}

/** A plane with every dangerous point on or beyond it, and at least `least` safe points behind it. */
export function nextCut(safe: Points, dangerous: Points, least: number): Plane | undefined {
  for (const cluster of clustersOf(safe, dangerous)) {
    if (cluster.length < least) continue;
    const plane = cutOff(cluster, dangerous);
    if (plane && safe.filter((point) => beyondCut(plane, point) < 0).length >= least) return plane;
  }
  return undefined;
}
