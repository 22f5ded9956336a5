import type { Database } from '../database.ts';
import { decodeBlock } from './block-codec.ts';
import { type CodedLayout, Layouts } from './layouts.ts';
import { decodeRow } from './row-codec.ts';
import type { Layout, StoredFrame, TimeRange } from './stored-frame.ts';
import { Tables } from './tables.ts';

export const ALL_TIME: TimeRange = { from: Number.MIN_SAFE_INTEGER, to: Number.MAX_SAFE_INTEGER };

const PAGE_SLOTS = 2000;

export interface FrameQuery {
  readonly range?: TimeRange;
  /** By layout id, the indexes of the points wanted. Others may be left unread, and other layouts are. */
  readonly points?: ReadonlyMap<number, readonly number[]>;
}

/** Some frames, and the seq that the next batch comes after. */
export interface Batch {
  readonly frames: StoredFrame[];
  readonly through: number;
}

type SegmentRow = [lastSeq: number, firstSeq: number, firstTime: number, unsynchronised: number];

/** Reads frames in the order they were stored, compacted or not, while the agent goes on compacting and dropping. */
export class FrameReader {
  readonly tables: Tables;
  /** Blocks that failed their checksum and were left out. */
  damagedBlocks = 0;
  readonly #layouts: Layouts;

  constructor(database: Database) {
    this.tables = new Tables(database);
    this.#layouts = new Layouts(this.tables);
  }

  layouts(): Layout[] {
    return this.#layouts.all();
  }

  layout(id: number): CodedLayout {
    return this.#layouts.get(id);
  }

  newestSeq(): number {
    return this.tables.atomically(() =>
      Math.max(this.tables.value('SELECT max(seq) FROM frames') ?? 0, this.compactedSeq()),
    );
  }

  compactedSeq(): number {
    return this.tables.tally('compacted') ?? 0;
  }

  /** Each batch is a short transaction, so a slow consumer never holds the log open. Stops at the frames there are now. */
  *frames(query: FrameQuery = {}, after = 0): Generator<StoredFrame> {
    const newest = this.newestSeq();
    for (let seq = after; seq < newest; ) {
      const batch = this.batch(seq, newest, query);
      yield* batch.frames;
      seq = batch.through;
    }
  }

  batch(after: number, newest: number, query: FrameQuery = {}): Batch {
    const { from, to } = query.range ?? ALL_TIME;
    return this.tables.atomically(() => {
      const [segment] = this.tables.rows<SegmentRow>(
        `SELECT last_seq, first_seq, first_time, unsynchronised FROM segments NOT INDEXED
         WHERE last_seq > ? AND is_raw AND last_time >= ? AND first_time <= ? ORDER BY last_seq LIMIT 1`,
        after,
        from,
        to,
      );
      const { frames, through } = segment ? this.#segment(segment, query) : this.#rows(after, newest, query);
      return {
        frames: frames.filter(({ seq, time }) => seq > after && seq <= newest && time >= from && time <= to),
        through,
      };
    });
  }

  #segment([lastSeq, firstSeq, firstTime, flag]: SegmentRow, { points }: FrameQuery): Batch {
    const frames: StoredFrame[] = [];
    for (const [id, row] of this.tables.rows<[number, number]>(
      'SELECT layout, rowid FROM blocks WHERE segment = ?',
      lastSeq,
    )) {
      if (points && !points.has(id)) continue;
      const layout = this.layout(id);
      const [[data]] = this.tables.rows<[Buffer]>('SELECT data FROM blocks WHERE rowid = ?', row);
      const block = decodeBlock(data, layout, points?.get(id));
      if (!block) this.damagedBlocks++;
      const width = layout.points.length;
      for (let frame = 0, at = 0; block && frame < block.seqs.length; frame++, at += width) {
        frames.push({
          seq: firstSeq + block.seqs[frame],
          time: firstTime + block.times[frame],
          unsynchronised: flag === 1,
          layout,
          values: block.values.subarray(at, at + width),
          quality: block.quality.subarray(at, at + width),
        });
      }
    }
    return { frames: frames.sort((a, b) => a.seq - b.seq), through: lastSeq };
  }

  #rows(after: number, newest: number, { points, range = ALL_TIME }: FrameQuery): Batch {
    const compacted = this.compactedSeq();
    const start = Math.max(after, compacted);
    const through = Math.min(newest, start + PAGE_SLOTS);
    const rows = this.tables
      .rows<[number, number, number, number, Buffer]>(
        `SELECT seq, time, layout, unsynchronised, data FROM frames
         WHERE slot > ? AND slot <= ? AND seq = slot + ? AND time BETWEEN ? AND ? ORDER BY slot`,
        start - compacted,
        through - compacted,
        compacted,
        range.from,
        range.to,
      )
      .filter(([, , id]) => points?.has(id) ?? true);
    const size = rows.reduce((sum, [, , id]) => sum + this.layout(id).points.length, 0);
    const all = { values: new Float64Array(size), quality: new Uint8Array(size) };
    let end = 0;
    const frames = rows.map(([seq, time, id, flag, data]) => {
      const layout = this.layout(id);
      const at = end;
      end += layout.points.length;
      decodeRow(data, layout, all, at);
      return {
        seq,
        time,
        unsynchronised: flag === 1,
        layout,
        values: all.values.subarray(at, end),
        quality: all.quality.subarray(at, end),
      };
    });
    return { frames, through };
  }
}
