import { z } from 'zod';
import { FLOAT_BYTES } from '../kernels/kernels.ts';
import { indexOf } from './arena.ts';
import { type Architecture, Tape } from './tape.ts';

/** Runs a trained network on one example. The output is overwritten by the next call. Rows are padded as in the arena. */
export type Network = (input: Float32Array) => Float32Array;

/** It keeps its own image of the arena, because other detectors use the kernels' memory between calls. */
export function networkOf(architecture: Architecture, weights: Float32Array): Network {
  const tape = new Tape(false);
  const { input, output } = architecture(tape, 1);
  tape.load(weights);
  const { arena } = tape;
  const image = arena.floats.slice(0, arena.bytes / FLOAT_BYTES);
  const outputAt = indexOf(output.value);
  const result = new Float32Array(indexOf(output.value, output.value.rows) - outputAt);
  return (values) => {
    const { floats } = arena;
    floats.set(image);
    floats.set(values, indexOf(input.value));
    tape.forward();
    for (let index = 0; index < result.length; index++) result[index] = floats[outputAt + index];
    return result;
  };
}

/** Little-endian float32 in base64, as model files hold weights. */
export function encodeWeights(weights: Float32Array): string {
  return Buffer.from(weights.buffer, weights.byteOffset, weights.byteLength).toString('base64');
}

export function decodeWeights(text: string): Float32Array {
  const { buffer, length } = new Uint8Array(Buffer.from(text, 'base64'));
  return new Float32Array(buffer, 0, Math.floor(length / FLOAT_BYTES));
}

/** The same in float16: half the size, and good to three digits. */
export function encodeHalves(weights: Float32Array): string {
  return Buffer.from(new Float16Array(weights).buffer).toString('base64');
}

export function decodeHalves(text: string): Float32Array {
  const { buffer, length } = new Uint8Array(Buffer.from(text, 'base64'));
  return new Float32Array(new Float16Array(buffer, 0, length >> 1));
}

export const weightsSchema = z.string().refine((text) => decodeWeights(text).every(Number.isFinite));
