import { kernels } from './kernels.ts';

/** The functions of `assembly/nearest.ts`. */
interface NearestKernels {
  slideNearest(
    squares: number,
    sums: number,
    heads: number,
    tails: number,
    penalties: number,
    count: number,
    entering: number,
    leaving: number,
    levelDiscount: number,
  ): number;
}

export const nearestKernels = (): NearestKernels => kernels<NearestKernels>();
