import type { Trace } from '../../drivers/ports/traced.ts';

/** Prints bytes to stderr, with the time since the first, and as text too where they are text. */
export function printingTrace(bus = ''): Trace {
  let first: number | undefined;
  return (direction, bytes) => {
    first ??= performance.now();
    const elapsed = `${(performance.now() - first).toFixed(1).padStart(7)} ms`;
    const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join(' ');
    const text = Buffer.from(bytes).toString('latin1');
    const legible = /^[ -~\r\n\t]{2,}$/.test(text) ? JSON.stringify(text) : '';
    console.error([elapsed, bus, direction.padEnd(8), hex, legible].filter(Boolean).join('  '));
  };
}
