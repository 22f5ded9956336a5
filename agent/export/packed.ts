import { pipeline } from 'node:stream/promises';
import { constants, createBrotliCompress } from 'node:zlib';
import { type ExportOptions, readingLines } from './readings.ts';

/** Higher qualities cost several times the processor for a few percent. The window of 1 MiB bounds the memory. */
const PARAMS = { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 20 };

const CHUNK_CHARACTERS = 262_144;

export function* inChunks(lines: Iterable<string>): Generator<string> {
  let chunk = '';
  for (const line of lines) {
    chunk += `${line}\n`;
    if (chunk.length < CHUNK_CHARACTERS) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}

/** Writes an export to stdout as Brotli. The same readings give the same bytes, which is how a transfer resumes. */
export async function printPacked(dataDir: string, query: Omit<ExportOptions, 'format'>): Promise<void> {
  const lines = readingLines(dataDir, { ...query, format: 'csv' }, console.error);
  // Stdin ends with the agent. A summary may work for minutes before it writes, and would not notice otherwise.
  const orphaned = new AbortController();
  process.stdin.on('end', () => orphaned.abort()).resume();
  const options = { end: false, signal: orphaned.signal };
  try {
    await pipeline(inChunks(lines), createBrotliCompress({ params: PARAMS }), process.stdout, options);
  } finally {
    process.stdin.destroy();
  }
}
