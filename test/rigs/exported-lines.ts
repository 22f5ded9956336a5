import { type ExportOptions, readingChunks } from '../../agent/export/readings.ts';

/** What `picket export` prints, a line an entry. */
export function exportedLines(dataDir: string, options: Partial<ExportOptions> = {}): string[] {
  const chunks = readingChunks(dataDir, { format: 'csv', ...options }, () => {});
  return [...chunks].join('').split('\n').slice(0, -1);
}
