import { createWriteStream, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createBrotliDecompress } from 'node:zlib';
import { formatBytes } from '../../../foundation/byte-size.ts';
import { type Milliseconds, parseDuration, SECOND } from '../../../foundation/duration.ts';
import { InputError, OperationError } from '../../../foundation/errors.ts';
import { descriptorOf, systemReason } from '../../../foundation/files.ts';
import type { BrokerOptions } from '../../cli/commands/fleet/broker-options.ts';
import { counted } from '../../cli/output.ts';
import { readPeriod } from '../../export/readings.ts';
import { readTimeRange } from '../../export/time-range.ts';
import { printable } from '../../log.ts';
import type { FetchQuery } from '../../remote/fetch/messages.ts';
import { checkGatewayId } from '../office/ask.ts';
import { type Office, withOffice } from '../office/office.ts';
import { checkReach, readStatuses } from '../office/reach.ts';
import { type Pull, pullPages, ReadingsChanged } from './pages.ts';

export interface FetchOptions extends BrokerOptions, FetchQuery {
  readonly out: string;
  readonly wait: string;
}

const PROGRESS_EVERY: Milliseconds = 5 * SECOND;
const MOST_STARTS = 3;
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const NEWLINE = 10;
const TIME_BYTES = '2027-01-02T09:00:00.000Z'.length;

const note = (text: string): void => console.error(printable(text));

/** Times are made absolute here, so that `24h` means the same readings however often the gateway is asked. */
function queryOf({ from, to, points, summary }: FetchOptions): FetchQuery {
  const range = readTimeRange({ from, to }, Date.now());
  if (summary !== undefined) readPeriod(summary);
  const iso = (time: number): string => new Date(Math.max(0, time)).toISOString();
  return { from: from && iso(range.from), to: to && iso(range.to), points, summary };
}

/** Returns what arrived, in words. */
async function download(office: Office, pull: Pull, path: string): Promise<string> {
  let packed = 0;
  let rows = -1;
  let reached = '';
  const progress = (): string => `${counted(Math.max(0, rows), 'row')}${reached}, ${formatBytes(packed)} compressed`;
  const timer = setInterval(() => note(`So far: ${progress()}.`), PROGRESS_EVERY);
  async function* pages(): AsyncGenerator<Buffer> {
    for await (const page of pullPages(office, pull)) {
      packed += page.length;
      yield page;
    }
  }
  async function* countRows(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      let row = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, end + 1)) {
        rows++;
        if (end + TIME_BYTES < chunk.length) row = end + 1;
      }
      if (row > 0) reached = ` up to ${chunk.toString('latin1', row, row + TIME_BYTES)}`;
      yield chunk;
    }
  }
  try {
    const unpack = createBrotliDecompress({ chunkSize: 262_144 });
    await pipeline(pages, unpack, countRows, createWriteStream(path, { flush: true }));
  } catch (error) {
    const isDamaged = /^(Z_|ERR__ERROR_)/.test(String((error as NodeJS.ErrnoException).code));
    throw isDamaged ? new OperationError('The readings arrived damaged, so no file was written. Try again.') : error;
  } finally {
    clearInterval(timer);
  }
  if (rows < 1) note('The gateway has no readings in that range.');
  return progress();
}

/** The file takes its name only once it is whole. */
export async function fetchReadings(gateway: string, options: FetchOptions): Promise<void> {
  const { out, wait } = options;
  checkGatewayId(gateway);
  const query = queryOf(options);
  const patience = parseDuration(wait);
  if (patience === undefined) throw new InputError(`--wait "${wait}" is not a duration. Write it as 10m or 1d.`);
  const partial = `${out}.${process.pid}.partial`;
  try {
    const isStream = statSync(out, { throwIfNoEntry: false })?.isFile() === false || descriptorOf(out) !== undefined;
    if (isStream) throw new Error('it is not a file');
    writeFileSync(partial, '');
  } catch (error) {
    throw new InputError(`Cannot write ${out}: ${systemReason(error)}.`);
  }
  const discard = (): void => rmSync(partial, { force: true });
  for (const signal of STOP_SIGNALS) {
    process.once(signal, () => {
      discard();
      process.kill(process.pid, signal);
    });
  }

  await withOffice(options, async (office) => {
    checkReach(await readStatuses(office), gateway);
    for (let starts = 1; ; starts++) {
      try {
        const arrived = await download(office, { gateway, query, patience, note }, partial);
        renameSync(partial, out);
        return note(`Wrote ${out}: ${arrived}.`);
      } catch (error) {
        if (!(error instanceof ReadingsChanged) || starts === MOST_STARTS) throw error;
        note(`${error.message} Starting again.`);
      }
    }
  }).finally(discard);
}
