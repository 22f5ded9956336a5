import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileBytes } from '../../../agent/store/database.ts';
import type { Usage } from './driven-agent.ts';

/** The state of things at the end of a twelfth of the run. */
export interface Month extends Usage {
  readonly number: number;
  /** How often the agent has been started. */
  readonly starts: number;
  /** The most that the data folder held. */
  readonly folderBytes: number;
  /** Of them, what is not the database's: models and their records. */
  readonly modelBytes: number;
  readonly events: number;
  readonly alarms: number;
  readonly droppedReadings: number;
}

export const mebibytes = (bytes: number): string => (bytes / 2 ** 20).toFixed(1);

export const MONTH_HEADER = `| Month | Starts | RSS, MiB | Heap, MiB | Descriptors | Data folder, MB | Models, KB | Readings dropped | Events delivered | Alarms |
|---|---|---|---|---|---|---|---|---|---|`;

export function monthRow(month: Month): string {
  const { number, starts, rss, heap, descriptors, folderBytes, modelBytes, droppedReadings, events, alarms } = month;
  const sizes = [(folderBytes / 1e6).toFixed(1), (modelBytes / 1e3).toFixed(0)];
  const cells = [
    number,
    starts,
    mebibytes(rss),
    mebibytes(heap),
    descriptors,
    ...sizes,
    droppedReadings,
    events,
    alarms,
  ];
  return `| ${cells.join(' | ')} |`;
}

export function bytesUnder(folder: string): number {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.reduce((sum, { parentPath, name }) => sum + fileBytes(join(parentPath, name)), 0);
}

/**
 * How far a measure rose in the longest life of one process: from the least of its first half to the least of its
 * second. The least leaves out what a training or a query held at the moment. The first month is for warming up.
 */
export function growthOf(months: readonly Month[], measure: keyof Usage): number {
  const [life] = [...Map.groupBy(months, ({ starts }) => starts).values()].sort((a, b) => b.length - a.length);
  const values = life.slice(1).map((month) => month[measure]);
  const half = Math.floor(values.length / 2);
  return Math.min(...values.slice(half)) - Math.min(...values.slice(0, half));
}
