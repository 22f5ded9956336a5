import { PassThrough, type Readable } from 'node:stream';
import { HOUR } from '../../../foundation/duration.ts';
import { OperationError } from '../../../foundation/errors.ts';
import type { ExportOptions } from '../../export/readings.ts';
import { selfCommand } from '../../self-command.ts';
import { spawnLow } from './query-lane.ts';

const MOST_AT_ONCE = 2;

/** Each download has a process of its own, so that charts do not wait for it. It goes at the client's pace. */
export function csvDownloads(
  dataDir: string,
): (options: Omit<ExportOptions, 'format'>, signal: AbortSignal) => Readable {
  let running = 0;
  return (options, signal) => {
    if (running >= MOST_AT_ONCE)
      throw new OperationError(`${running} downloads are running. Try again when one has ended.`);
    const child = spawnLow(selfCommand(['query', dataDir, JSON.stringify(options)]), signal);
    running++;
    const overdue = setTimeout(() => child.kill('SIGKILL'), HOUR).unref();
    const csv = child.stdout.pipe(new PassThrough(), { end: false });
    // A file that was cut short must not look whole.
    const cutShort = (): unknown => csv.on('error', () => {}).destroy(new OperationError('The export was cut short.'));
    child.on('exit', (code) => {
      running--;
      clearTimeout(overdue);
      if (code !== 0) cutShort();
    });
    child.on('close', (code) => code === 0 && csv.end());
    csv.on('close', () => {
      child.kill('SIGKILL');
      child.stdout.destroy();
    });
    return csv;
  };
}
