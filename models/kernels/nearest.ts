import { KERNELS_BASE64 } from './wasm.generated.ts';

const PAGE_BYTES = 65536;

/** The functions of `assembly/nearest.ts` and `assembly/warping.ts`. */
interface NearestKernels {
  readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): number };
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

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { readonly exports: NearestKernels };
};

/** A run of the heap's values. */
export interface Block {
  readonly at: number;
  readonly length: number;
}

let instance: NearestKernels | undefined;
let view = new Float64Array(0);
let used = 0;
const spare: Block[] = [];
const owners = new FinalizationRegistry<Block>((block) => spare.push(block));

/** All searches share one instance apart from the scratch one: copying a reference in would cost more than searching it. */
export function nearestKernels(): NearestKernels {
  instance ??= new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(KERNELS_BASE64, 'base64'))).exports;
  return instance;
}

/** Valid until the next `reserve`. */
export const heap = (): Float64Array => view;

/** At least `length` zeros, kept until they are released or their owner is collected. */
export function reserve(owner: object, length: number): Block {
  const fitting = spare.findIndex((each) => each.length >= length && each.length <= 4 * length);
  const block = fitting < 0 ? { at: used, length } : spare.splice(fitting, 1)[0];
  if (fitting < 0) {
    const { memory } = nearestKernels();
    memory.grow(Math.max(0, Math.ceil((8 * (used + length) - memory.buffer.byteLength) / PAGE_BYTES)));
    view = new Float64Array(memory.buffer);
    used += length;
  } else view.fill(0, block.at, block.at + length);
  owners.register(owner, block, block);
  return block;
}

export function release(block: Block): void {
  if (owners.unregister(block)) spare.push(block);
}
