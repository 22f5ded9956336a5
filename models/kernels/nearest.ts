import { grown, type Kernels, newKernels } from './kernels.ts';

/** The functions of `assembly/nearest.ts` and `assembly/warping.ts`. */
interface NearestKernels extends Kernels {
  slideNearest(
    products: number,
    heads: number,
    tails: number,
    sums: number,
    spreads: number,
    count: number,
    entering: number,
    leaving: number,
    linear: number,
    quadratic: number,
  ): number;
  pairSums(left: number, right: number, length: number, origin: number, out: number): void;
  amendProducts(products: number, spreads: number, facing: number, count: number, change: number): void;
  warpNearest(
    reference: number,
    sums: number,
    spreads: number,
    count: number,
    centring: number,
    query: number,
    length: number,
    band: number,
    best: number,
    enough: number,
    work: number,
  ): number;
}

/** A run of the heap's values. */
export interface Block {
  readonly at: number;
  readonly length: number;
}

let instance: NearestKernels | undefined;
let view: Float64Array = new Float64Array(0);
let used = 0;
const spare: Block[] = [];
const owners = new FinalizationRegistry<Block>((block) => spare.push(block));

/** All searches share one instance apart from the scratch one: copying a reference in would cost more than searching it. */
export function nearestKernels(): NearestKernels {
  instance ??= newKernels<NearestKernels>();
  return instance;
}

/** Valid until the next `reserve`. */
export const heap = (): Float64Array => view;

/** At least `length` zeros, kept until they are released or their owner is collected. */
export function reserve(owner: object, length: number): Block {
  const fitting = spare.findIndex((each) => each.length >= length && each.length <= 4 * length);
  const block = fitting < 0 ? { at: used, length } : spare.splice(fitting, 1)[0];
  if (fitting < 0) {
    view = grown(nearestKernels(), used + length);
    used += length;
  } else view.fill(0, block.at, block.at + length);
  owners.register(owner, block, block);
  return block;
}

export function release(block: Block): void {
  if (owners.unregister(block)) spare.push(block);
}
