import { pipeline } from 'node:stream/promises';
import { constants, createBrotliCompress } from 'node:zlib';
import { type ExportOptions, readingChunks } from './readings.ts';

/** Higher qualities cost several times the processor for a few percent. The window of 1 MiB bounds the memory. */
const PARAMS = { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 20 };

/** Writes an export to stdout as Brotli. The same readings give the same bytes, which is how a transfer resumes. */
export async function printPacked(dataDir: string, query: Omit<ExportOptions, 'format'>): Promise<void> {
  const chunks = readingChunks(dataDir, { ...query, format: 'csv' }, console.error);
  // Stdin ends with the agent. A summary may work for minutes before it writes, and would not notice otherwise.
  const orphaned = new AbortController();
  process.stdin.on('end', () => orphaned.abort()).resume();
  const options = { end: false, signal: orphaned.signal };
  try {
    await pipeline(chunks, createBrotliCompress({ params: PARAMS }), process.stdout, options);
  } finally {
    process.stdin.destroy();
  }
}
