import { KERNELS_BASE64 } from './wasm.generated.ts';

export const FLOAT_BYTES = 4;
const PAGE_BYTES = 65536;

/** Each file of `assembly/` adds its functions to this. Their pointers are byte offsets into `memory`. */
export interface Kernels {
  readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): number };
}

/** TypeScript declares WebAssembly only along with the DOM. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { readonly exports: Kernels };
};

let instance: Kernels | undefined;
let view: Float64Array = new Float64Array(0);
let floatView = new Float32Array(0);

/** The kernels with a memory of their own. */
export function newKernels<Functions = unknown>(): Kernels & Functions {
  const module = new WebAssembly.Module(Buffer.from(KERNELS_BASE64, 'base64'));
  return new WebAssembly.Instance(module).exports as Kernels & Functions;
}

/** The whole memory, grown to at least `length` doubles. Earlier views of it are void. */
export function grown({ memory }: Kernels, length: number): Float64Array {
  memory.grow(Math.max(0, Math.ceil((8 * length - memory.buffer.byteLength) / PAGE_BYTES)));
  return new Float64Array(memory.buffer);
}

/** Detectors share this instance: one each would reserve gigabytes of address space, of which a Pi has little. */
export function kernels<Functions = unknown>(): Kernels & Functions {
  instance ??= newKernels();
  return instance as Kernels & Functions;
}

/** The kernels' memory from its start, at least `length` long. Whoever calls next overwrites it. */
export function scratch(length: number): Float64Array {
  if (view.length < length) view = grown(kernels(), length);
  return view;
}

/** The same memory in single precision. */
export function floatScratch(length: number): Float32Array {
  if (floatView.length < length) floatView = new Float32Array(scratch(Math.ceil(length / 2)).buffer as ArrayBuffer);
  return floatView;
}
