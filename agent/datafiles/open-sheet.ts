import { open, stat } from 'node:fs/promises';
import { openDelimitedSheet } from './delimited-sheet.ts';
import { openJsonLinesSheet } from './json-lines-sheet.ts';
import { MOST_BYTES } from './limits.ts';
import type { ReadOptions } from './options.ts';
import { FileProblem, type Sheet } from './sheet.ts';
import { textBlocks } from './text-blocks.ts';

/** The format is told from the first bytes, because loggers name their files freely. */
export async function openSheet(path: string, options: ReadOptions): Promise<Sheet> {
  const file = await stat(path);
  if (!file.isFile()) throw new FileProblem('this is a folder or a pipe. Name a file.');
  if (file.size > MOST_BYTES) throw new FileProblem('the file is larger than 4 GiB. Split it.');
  const start = await readStart(path);
  if (start.startsWith('PK\x03\x04')) {
    const { openWorkbookSheet } = await import('./workbook-sheet.ts');
    return openWorkbookSheet(path, file.size, options);
  }
  if (start.startsWith('\xd0\xcf\x11\xe0')) {
    throw new FileProblem('this is an old .xls workbook, or one with a password. Save it as .xlsx or CSV.');
  }
  const openText = (): AsyncIterable<string> =>
    textBlocks(path, options.encoding, (bytes) => options.onProgress?.(bytes / file.size));
  return /^\W*\{\s*"/.test(start) ? openJsonLinesSheet(openText) : openDelimitedSheet(openText);
}

async function readStart(path: string): Promise<string> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(16)).finally(() => file.close());
  return buffer.toString('latin1');
}
