import { formatQuantity } from '../../../foundation/quantity.ts';
import { FLOAT_BYTES, floatScratch } from '../../kernels/kernels.ts';
import { packColumns, paddedCount, rbfKernels } from '../../kernels/rbf.ts';
import { restore, type Scale, standardise } from '../../multivariate/scaling.ts';
import type { InputLabel } from '../../pipeline/contract.ts';
import type { Detector, Row } from '../detector.ts';

export interface SvmModel {
  readonly scales: Scale[];
  readonly gamma: number;
  /** The kernel sum on the boundary. */
  readonly rho: number;
  /** The support vectors, standardised. */
  readonly support: { weight: number; point: number[] }[];
}

/**
 * Scores by the log of the kernel sum, which does not saturate: 1 on the boundary, and far from it about the distance
 * to the data in spreads. A missing input is left out of every distance.
 */
export class SvmScorer implements Detector<null> {
  readonly shares: Float64Array;
  readonly state = null;
  private readonly model: SvmModel;
  private readonly count: number;
  /** The support vectors, their weights, zeros, and the point: what goes into scratch memory for each row. */
  private readonly image: Float32Array;
  private readonly point: Float32Array;
  private readonly values: Float64Array;
  private nearest = 0;

  constructor(model: SvmModel) {
    const size = model.scales.length;
    this.model = model;
    this.count = paddedCount(model.support.length);
    this.image = new Float32Array((size + 2) * this.count + paddedCount(size));
    this.image.set(packColumns(model.support.map(({ point }) => point)));
    this.image.set(
      model.support.map(({ weight }) => weight),
      size * this.count,
    );
    this.point = this.image.subarray((size + 2) * this.count);
    this.shares = new Float64Array(size).fill(NaN);
    this.values = new Float64Array(size);
  }

  score(row: Row): number {
    const { shares, point, count, image } = this;
    const { scales, gamma, rho, support } = this.model;
    this.values.set(row.values);
    standardise(row.values, scales, point);
    const memory = floatScratch(image.length + count);
    memory.set(image);
    const weights = FLOAT_BYTES * scales.length * count;
    const zeros = weights + FLOAT_BYTES * count;
    const distances = FLOAT_BYTES * image.length;
    const kernels = rbfKernels();
    kernels.rbfDistances(0, count, point.byteOffset, scales.length, distances);
    this.nearest = kernels.rbfLeast(distances, zeros, count);
    // Taking out the least distance keeps the sum from underflowing.
    const least = memory[image.length + this.nearest];
    const sum = kernels.rbfExponentials(distances, weights, count, gamma, least);
    const score = Math.sqrt(Math.max(0, 1 + least + Math.log(rho / sum) / gamma));

    const normal = support[this.nearest].point;
    let furthest = -1;
    for (let input = 0; input < shares.length; input++) {
      shares[input] = Math.abs(point[input] - normal[input]);
      if (shares[input] > furthest) furthest = shares[input];
    }
    for (let input = 0; input < shares.length; input++) shares[input] = score * (shares[input] / (furthest || 1));
    return furthest < 0 ? NaN : score;
  }

  describe(input: number, { name, unit }: InputLabel): string {
    const { support, scales } = this.model;
    const normal = formatQuantity(restore(support[this.nearest].point[input], scales[input]), unit);
    return `${name} is ${formatQuantity(this.values[input], unit)}, against ${normal} in the nearest normal state`;
  }
}
