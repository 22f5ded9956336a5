import { parseDuration } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { counted, inChunks } from '../cli/output.ts';
import { openForReading } from '../store/database.ts';
import { FrameReader } from '../store/readings/frame-reader.ts';
import { readHistory, summarisedUntil } from '../store/readings/history.ts';
import { eventBodies } from './events.ts';
import { csvChunks, csvSummaryLines, jsonChunks, jsonSummaryLines } from './formats.ts';
import { poolByPeriod } from './periods.ts';
import { repairedFrames } from './repaired-frames.ts';
import { queryOf, selectPoints } from './selection.ts';
import { readTimeRange } from './time-range.ts';

export interface ExportOptions {
  readonly format: 'csv' | 'jsonl';
  readonly from?: string;
  readonly to?: string;
  readonly points?: string;
  readonly summary?: string;
  readonly repair?: boolean;
}

export function readPeriod(typed: string): number {
  const period = parseDuration(typed);
  if (!period) throw new InputError(`--summary "${typed}" is not a period. Write it with its unit, such as 15m or 1h.`);
  return period;
}

/** The export, in chunks of whole lines. `note` is told what the lines themselves cannot show. */
export function* readingChunks(
  dataDir: string,
  options: ExportOptions,
  note: (text: string) => void,
): Generator<string | Buffer> {
  const range = readTimeRange(options, Date.now());
  const period = options.summary === undefined ? undefined : readPeriod(options.summary);
  if (period && options.repair)
    throw new InputError('A summary holds no estimates. Give --summary or --repair, not both.');
  const isCsv = options.format === 'csv';
  const database = openForReading(dataDir);
  const reader = database && new FrameReader(database);
  const selection = selectPoints(reader?.layouts() ?? [], options.points?.split(/[\s,;]+/).filter(Boolean));
  const query = queryOf(selection, range);

  if (period) {
    const rows = poolByPeriod(reader ? readHistory(reader, query, period) : [], selection, period);
    yield* inChunks((isCsv ? csvSummaryLines : jsonSummaryLines)(rows, selection));
  } else {
    let unsynchronised = 0;
    const events = database ? eventBodies(database).map((body) => JSON.parse(body)) : [];
    const source = reader && (options.repair ? repairedFrames(reader, selection, range, events) : reader.frames(query));
    const frames = source?.map((frame) => {
      unsynchronised += Number(frame.unsynchronised);
      return frame;
    });
    yield* isCsv ? csvChunks(frames ?? [], selection, options.repair) : jsonChunks(frames ?? [], selection);
    if (unsynchronised > 0)
      note(`The clock was not synchronised for ${counted(unsynchronised, 'frame')}; --format jsonl marks them.`);
    const until = reader && summarisedUntil(reader, range);
    if (until)
      note(`Some readings up to ${new Date(until).toISOString()} are left only as summaries: add --summary 15m.`);
  }
  if (reader?.damagedBlocks)
    note(`Left out: ${counted(reader.damagedBlocks, 'damaged block')} of readings. Check the disk.`);
  database?.close();
}
