import type { Usage } from './driven-agent.ts';
import type { FolderSize } from './folder-size.ts';

/** The state of things at the end of a twelfth of the run. */
export interface Month extends Usage {
  readonly number: number;
  /** How often the agent has been started. */
  readonly starts: number;
  /** The data folder when it held the most. */
  readonly fullest: FolderSize;
  /** Models and their records. */
  readonly modelBytes: number;
  readonly events: number;
  readonly alarms: number;
  readonly droppedReadings: number;
}

export const mebibytes = (bytes: number): string => (bytes / 2 ** 20).toFixed(1);

export const MONTH_HEADER = `| Month | Starts | RSS, MiB | Data, MiB | Code, MiB | Descriptors | Data folder, MB | Models, KB | Readings dropped | Events delivered | Alarms |
|---|---|---|---|---|---|---|---|---|---|---|`;

export function monthRow(month: Month): string {
  const { number, starts, rss, data, code, descriptors, fullest, modelBytes, droppedReadings, events, alarms } = month;
  const sizes = [(fullest.bytes / 1e6).toFixed(1), (modelBytes / 1e3).toFixed(0)];
  const cells = [
    number,
    starts,
    mebibytes(rss),
    mebibytes(data),
    mebibytes(code),
    descriptors,
    ...sizes,
    droppedReadings,
    events,
    alarms,
  ];
  return `| ${cells.join(' | ')} |`;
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
