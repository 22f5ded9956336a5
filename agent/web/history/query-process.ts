import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { InputError, messageOf, OperationError } from '../../../foundation/errors.ts';
import type { ExportOptions } from '../../export/readings.ts';
import { type Database, openForReading } from '../../store/database.ts';
import { FrameReader } from '../../store/readings/frame-reader.ts';
import { QUERIES, type Queries } from './queries.ts';
import { jsonLine } from './query-lane.ts';

/** Opens the database anew each time: the agent may have set a damaged one aside. */
function answer(dataDir: string, line: string): string {
  const [name, query]: [keyof Queries, never] = JSON.parse(line);
  let database: Database | undefined;
  try {
    database = openForReading(dataDir);
    if (!database) throw new OperationError(`Nothing is stored in ${dataDir}. Check the disk.`);
    return `=${jsonLine(QUERIES[name](new FrameReader(database), query) ?? null)}`;
  } catch (error) {
    return `${error instanceof InputError ? '?' : '!'}${messageOf(error).replace(/\s/g, ' ')}`;
  } finally {
    database?.close();
  }
}

/** Answers each line of stdin with one: `=` and the result, `?` and the asker's mistake, or `!` and a failure. */
export async function serveQueries(dataDir: string): Promise<void> {
  for await (const line of createInterface({ input: process.stdin }))
    process.stdout.write(`${answer(dataDir, line)}\n`);
}

export async function printCsv(dataDir: string, options: Omit<ExportOptions, 'format'>): Promise<void> {
  const { readingChunks } = await import('../../export/readings.ts');
  await pipeline(
    readingChunks(dataDir, { ...options, format: 'csv' }, () => {}),
    process.stdout,
    {
      end: false,
    },
  );
}
