import { KERNELS_BASE64 } from './wasm.generated.ts';

const PAGE_BYTES = 65536;

/** Each file of `assembly/` adds its functions to this. Their pointers are byte offsets into `memory`. */
interface Kernels {
  readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): number };
}

/** TypeScript declares WebAssembly only along with the DOM. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { readonly exports: Kernels };
};

let instance: Kernels | undefined;
let view = new Float64Array(0);

/** Detectors share this instance: one each would reserve gigabytes of address space, of which a Pi has little. */
export function kernels<Functions = unknown>(): Kernels & Functions {
  instance ??= new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(KERNELS_BASE64, 'base64'))).exports;
  return instance as Kernels & Functions;
}

/** The kernels' memory from its start, at least `length` long. Whoever calls next overwrites it. */
export function scratch(length: number): Float64Array {
  if (view.length < length) {
    const { memory } = kernels();
    memory.grow(Math.max(0, Math.ceil((8 * length - memory.buffer.byteLength) / PAGE_BYTES)));
    view = new Float64Array(memory.buffer);
  }
  return view;
}
