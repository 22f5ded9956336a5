import { DAY } from '../../../foundation/duration.ts';
import { type Block, encodeBlock } from './block-codec.ts';
import type { CodedLayout, Layouts } from './layouts.ts';
import { decodeRow } from './row-codec.ts';
import { summariseBlock } from './summary-codec.ts';
import type { Tables } from './tables.ts';

/** A segment ends at the first of these. They bound the memory and the time that compacting or reading one takes. */
const MOST_FRAMES_OF_A_LAYOUT = 600;
const MOST_FRAMES = 10_000;
const MOST_READINGS = 500_000;
const MOST_SEGMENTS_AT_ONCE = 100;

export interface Member {
  readonly seq: number;
  readonly time: number;
  readonly layout: CodedLayout;
  readonly unsynchronised: boolean;
}

/** The frames that will be compacted together. */
export class SegmentPlan {
  readonly first: Member;
  /** By layout id: each frame's seq, less the first's. */
  readonly frames = new Map<number, number[]>();
  lastSeq: number;
  lastTime: number;
  readings = 0;
  isFull = false;

  constructor(first: Member) {
    this.first = first;
    this.lastSeq = first.seq;
    this.lastTime = first.time;
  }

  /** A segment's frames are on one clock, so that correcting it moves them all alike. */
  admits({ time, unsynchronised }: Member): boolean {
    const isSameClock = time >= this.lastTime && unsynchronised === this.first.unsynchronised;
    return !this.isFull && isSameClock && time - this.first.time < DAY;
  }

  add({ seq, time, layout }: Member): void {
    const offsets = this.frames.get(layout.id) ?? [];
    this.frames.set(layout.id, offsets);
    offsets.push(seq - this.first.seq);
    this.lastSeq = seq;
    this.lastTime = time;
    this.readings += layout.points.length;
    this.isFull =
      offsets.length >= MOST_FRAMES_OF_A_LAYOUT ||
      seq - this.first.seq >= MOST_FRAMES ||
      this.readings >= MOST_READINGS;
  }
}

function gather(tables: Tables, layout: CodedLayout, offsets: number[], firstSlot: number, firstTime: number): Block {
  const sql = 'SELECT time, data FROM json_each(?) CROSS JOIN frames ON slot = value + ?';
  const rows = tables.rows<[number, Buffer]>(sql, JSON.stringify(offsets), firstSlot);
  const size = rows.length * layout.points.length;
  const block = {
    seqs: Int32Array.from(offsets),
    times: Int32Array.from(rows, ([time]) => time - firstTime),
    values: new Float64Array(size),
    quality: new Uint8Array(size),
  };
  for (const [frame, [, data]] of rows.entries()) decodeRow(data, layout, block, frame * layout.points.length);
  return block;
}

/** The full plans at the front, up to about the work of the largest segment. */
function nextBatch(plans: readonly SegmentPlan[]): SegmentPlan[] {
  const batch: SegmentPlan[] = [];
  let readings = 0;
  for (const plan of plans) {
    if (!plan.isFull || readings >= MOST_READINGS || batch.length >= MOST_SEGMENTS_AT_ONCE) break;
    batch.push(plan);
    readings += plan.readings;
  }
  return batch;
}

/**
 * Turns the oldest rows into segments, and returns how many. Each step is short, and only the last changes the database.
 * That step rewrites all later rows, so a backlog taken one segment at a time would fill the log with its square.
 */
export function* compact(
  tables: Tables,
  layouts: Layouts,
  plans: readonly SegmentPlan[],
  newestSeq: () => number,
): Generator<void, number> {
  const batch = nextBatch(plans);
  const { lastSeq } = batch[batch.length - 1];
  const compacted = tables.tally('compacted') ?? 0;
  const encoded: { segment: number; layout: number; block: Buffer; summary: Buffer }[] = [];
  for (const { first, frames, lastSeq: segment } of batch) {
    for (const [id, offsets] of frames) {
      const layout = layouts.get(id);
      const block = gather(tables, layout, offsets, first.seq - compacted, first.time);
      encoded.push({
        segment,
        layout: id,
        block: encodeBlock(block, layout),
        summary: summariseBlock(block, first.time),
      });
      yield;
    }
  }
  tables.atomically(() => {
    for (const { first, lastSeq: segment, lastTime, readings } of batch) {
      const row = [segment, first.seq, first.time, lastTime, Number(first.unsynchronised), readings];
      tables.run('INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?, 1)', ...row);
    }
    for (const { segment, layout, block, summary } of encoded) {
      tables.run('INSERT INTO blocks VALUES (?, ?, ?)', segment, layout, block);
      tables.run('INSERT INTO summaries VALUES (?, ?, ?)', segment, layout, summary);
      tables.addTo('summary bytes', summary.length);
    }
    // Later frames move to the front. A row counts only in the slot that its seq gives it.
    const later = [lastSeq - compacted, newestSeq() - compacted];
    tables.run(
      `REPLACE INTO frames SELECT seq - ?, seq, time, layout, unsynchronised, data FROM frames
       WHERE slot > ? AND slot <= ? AND seq = slot + ?`,
      lastSeq,
      ...later,
      compacted,
    );
    tables.setTally('compacted', lastSeq);
  });
  return batch.length;
}
