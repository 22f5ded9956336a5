import { once } from 'node:events';

const CHUNK_CHARACTERS = 65_536;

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

/** Writes to stdout no faster than its reader takes it, so any amount fits in bounded memory. */
export async function printChunks(chunks: Iterable<string | Buffer>): Promise<void> {
  let hasRoom = true;
  for (const chunk of chunks) {
    if (!hasRoom) await once(process.stdout, 'drain');
    hasRoom = process.stdout.write(chunk);
  }
}

export const printLines = (lines: Iterable<string>): Promise<void> => printChunks(inChunks(lines));

/** Pads cells into columns. */
export function alignColumns(rows: readonly (readonly string[])[], indent = ''): string[] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  return rows.map(
    (row) =>
      indent +
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('  ')
        .trimEnd(),
  );
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** A blank line, a title, and its rows or the word "none". */
export function titledTable(title: string, rows: readonly (readonly string[])[]): string[] {
  return rows.length > 0 ? ['', `${title}:`, ...alignColumns(rows, '  ')] : ['', `${title}: none`];
}
