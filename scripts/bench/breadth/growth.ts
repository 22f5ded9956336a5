export const STEP = 10;

export interface Cost {
  /** User and system time, children included. */
  readonly seconds: number;
  /** Peak resident memory. */
  readonly mebibytes: number;
  /** Spent in a running agent, so it includes no start of the executable. */
  readonly isResident?: boolean;
}

export interface Case {
  readonly name: string;
  /** What the size counts. */
  readonly grows: string;
  readonly usual: number;
  /** How the work must grow with the size. Default: `linear`. */
  readonly job?: keyof typeof ALLOWED;
  run(size: number): Promise<Cost>;
}

/** The growth that passes. There is room for a sort, for caches that no longer hold the input, and for noise. */
const ALLOWED = { flat: 3, linear: 1.5 * STEP };
/** Less than this is the noise of the measurement, and no base for a ratio. */
const LEAST = { seconds: 0.05, residentSeconds: 0.002, mebibytes: 10 };

export const HEADER = `| Work | Usual size | CPU | At ${STEP}x | Growth | MiB | At ${STEP}x | Job |\n|${'---|'.repeat(8)}`;

const formatTime = (seconds: number): string =>
  seconds < 0.1 ? `${(1000 * seconds).toFixed(seconds < 0.01 ? 1 : 0)} ms` : `${seconds.toFixed(2)} s`;

/** Growth leaves out `start`, the cost of starting the executable, which would hide it. */
export function rowOf(item: Case, usual: Cost, large: Cost, start: Cost): { line: string; isFlagged: boolean } {
  const { name, grows, job = 'linear' } = item;
  const seconds = (cost: Cost): number =>
    cost.isResident
      ? Math.max(cost.seconds, LEAST.residentSeconds)
      : Math.max(cost.seconds - start.seconds, LEAST.seconds);
  const mebibytes = (cost: Cost): number => Math.max(cost.mebibytes - start.mebibytes, LEAST.mebibytes);
  const growth = seconds(large) / seconds(usual);
  const outgrown = [growth > ALLOWED[job] && 'time', mebibytes(large) / mebibytes(usual) > ALLOWED[job] && 'memory'];
  const flag = outgrown.filter(Boolean).join(' and ');
  const cells = [
    name,
    `${item.usual.toLocaleString('en')} ${grows}`,
    formatTime(usual.seconds),
    formatTime(large.seconds),
    `${growth.toFixed(1)}x`,
    usual.mebibytes.toFixed(0),
    large.mebibytes.toFixed(0),
    flag ? `${job}: **outgrown in ${flag}**` : job,
  ];
  return { line: `| ${cells.join(' | ')} |`, isFlagged: flag !== '' };
}
