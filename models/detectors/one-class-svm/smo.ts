import { FLOAT_BYTES, floatScratch } from '../../kernels/kernels.ts';
import { packColumns, paddedCount, rbfKernels } from '../../kernels/rbf.ts';

const CACHE_BYTES = 8 * 2 ** 20;
/** LIBSVM's stopping tolerance, on its scale: each weight is at most 1, and they sum to nu times the rows. */
const TOLERANCE = 1e-3;
const MOST_STEPS_PER_ROW = 20;
const LEAST_CURVATURE = 1e-12;

export interface Solution {
  /** For each point; most are 0. */
  readonly weights: Float64Array;
  /** The kernel sum on the boundary. */
  readonly rho: number;
}

/** The kernel matrix and the solver's vectors in scratch memory. Places are counted in floats. */
class Workspace {
  readonly count: number;
  readonly memory: Float32Array;
  /** Each point's kernel sum, which is the gradient of the objective. */
  readonly sumsAt: number;
  /** 0 where a weight may still rise, else Infinity. */
  readonly barsAt: number;
  private readonly cacheAt: number;
  private readonly pointAt: number;
  private readonly points: readonly Float64Array[];
  private readonly slots: number;
  private readonly gamma: number;
  /** The place of each cached row, the least recently used first. */
  private readonly cached = new Map<number, number>();

  constructor(points: readonly Float64Array[], gamma: number) {
    const columns = packColumns(points);
    this.points = points;
    this.gamma = gamma;
    this.count = paddedCount(points.length);
    this.slots = Math.min(points.length, Math.floor(CACHE_BYTES / FLOAT_BYTES / this.count));
    this.sumsAt = columns.length;
    this.barsAt = this.sumsAt + this.count;
    this.cacheAt = this.barsAt + this.count;
    this.pointAt = this.cacheAt + this.slots * this.count;
    this.memory = floatScratch(this.pointAt + points[0].length);
    this.memory.set(columns);
    this.memory.fill(0, this.sumsAt, this.cacheAt).fill(Infinity, this.barsAt + points.length, this.cacheAt);
  }

  /** The place of one row of the kernel matrix. */
  rowAt(index: number): number {
    const place = this.cached.get(index) ?? this.compute(index);
    this.cached.delete(index);
    this.cached.set(index, place);
    return place;
  }

  /** Brings the sums up to date with a change of one weight. */
  change(index: number, step: number, weight: number): void {
    rbfKernels().rbfAccumulate(FLOAT_BYTES * this.sumsAt, FLOAT_BYTES * this.rowAt(index), this.count, step);
    this.memory[this.barsAt + index] = weight < 1 ? 0 : Infinity;
  }

  private compute(index: number): number {
    let place = this.cacheAt + this.cached.size * this.count;
    if (this.cached.size === this.slots) {
      const [[oldest, freed]] = this.cached;
      this.cached.delete(oldest);
      place = freed;
    }
    const point = this.points[index];
    const row = FLOAT_BYTES * place;
    this.memory.set(point, this.pointAt);
    rbfKernels().rbfDistances(0, this.count, FLOAT_BYTES * this.pointAt, point.length, row);
    rbfKernels().rbfExponentials(row, row, this.count, this.gamma, 0);
    return place;
  }
}

/** The points furthest from the origin, which are the likeliest support vectors, start with all the weight. */
function startingWeights(points: readonly Float64Array[], total: number): Float64Array {
  const radii = points.map((point) => point.reduce((sum, value) => sum + value * value, 0));
  const order = [...radii.keys()].sort((a, b) => radii[b] - radii[a]);
  const weights = new Float64Array(points.length);
  for (let rank = 0; rank < total; rank++) weights[order[rank]] = Math.min(1, total - rank);
  return weights;
}

/** Schoelkopf's nu formulation, by sequential minimal optimisation with second-order selection (Fan, Chen and Lin). */
export function solve(points: readonly Float64Array[], nu: number, gamma: number): Solution {
  const workspace = new Workspace(points, gamma);
  const { memory, sumsAt, barsAt, count } = workspace;
  const weights = startingWeights(points, nu * points.length);
  const support = [...weights.keys()].filter((index) => weights[index] > 0);
  for (const index of support) workspace.change(index, weights[index], weights[index]);

  for (let steps = 0; ; steps++) {
    const rising = rbfKernels().rbfLeast(FLOAT_BYTES * sumsAt, FLOAT_BYTES * barsAt, count);
    const least = memory[sumsAt + rising];
    const rowAt = workspace.rowAt(rising);
    let [widestGap, bestGain, bestStep, falling] = [0, 0, 0, -1];
    for (const index of support) {
      const gap = memory[sumsAt + index] - least;
      if (gap <= 0) continue;
      widestGap = Math.max(widestGap, gap);
      const step = gap / Math.max(LEAST_CURVATURE, 2 - 2 * memory[rowAt + index]);
      if (gap * step <= bestGain) continue;
      bestGain = gap * step;
      bestStep = step;
      falling = index;
    }
    if (widestGap < TOLERANCE || steps > MOST_STEPS_PER_ROW * count) return { weights, rho: least + widestGap / 2 };

    const room = 1 - weights[rising];
    const step = Math.min(bestStep, room, weights[falling]);
    if (weights[rising] === 0) support.push(rising);
    weights[rising] = step === room ? 1 : weights[rising] + step;
    weights[falling] -= step;
    if (weights[falling] === 0) support.splice(support.indexOf(falling), 1);
    workspace.change(rising, step, weights[rising]);
    workspace.change(falling, -step, weights[falling]);
  }
}
