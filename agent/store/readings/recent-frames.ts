import type { Frame } from '../../../drivers/frame.ts';
import { compact, type Member, SegmentPlan } from './compaction.ts';
import { Layouts } from './layouts.ts';
import { encodeRow } from './row-codec.ts';
import type { StoredFrame } from './stored-frame.ts';
import type { Tables } from './tables.ts';

/** The rows of the frames that are not compacted yet, and the segments that they will make. */
export class RecentFrames {
  /** The last frame that is committed. */
  newestSeq = 0;
  readonly #tables: Tables;
  readonly #layouts: Layouts;
  #plans: SegmentPlan[] = [];
  #uncommitted: (Member & StoredFrame)[] = [];
  #uncommittedSkews: number[] = [];
  /** The wall clock less the steady one, in the latest frame. A change ends the segment. */
  #skew = Number.NaN;
  #compaction?: Generator<void, number>;

  constructor(tables: Tables) {
    this.#tables = tables;
    this.#layouts = new Layouts(tables);
    this.reload();
  }

  /** Plans afresh from what the database holds. */
  reload(): void {
    const compacted = this.#tables.tally('compacted') ?? 0;
    const sql = 'SELECT seq, time, layout, unsynchronised FROM frames WHERE seq = slot + ? ORDER BY slot';
    this.#plans = [];
    this.#compaction = undefined;
    this.newestSeq = compacted;
    for (const [seq, time, id, flag] of this.#tables.rows<[number, number, number, number]>(sql, compacted)) {
      this.#plan({ seq, time, layout: this.#layouts.get(id), unsynchronised: flag === 1 });
    }
    this.endSegment();
  }

  /** Call inside a transaction, and `committed` after it. The frames follow `newestSeq`. */
  write(frames: readonly Frame[]): void {
    if (this.#uncommitted.length > 0) this.#layouts.forget();
    this.#uncommitted = [];
    this.#uncommittedSkews = [];
    if (frames.length === 0) return;
    const compacted = this.#tables.tally('compacted') ?? 0;
    for (const frame of frames) {
      const { time, steadyTime, values, quality, unsynchronised = false } = frame;
      const seq = this.newestSeq + 1 + this.#uncommitted.length;
      const layout = this.#layouts.of(frame);
      this.#uncommitted.push({ seq, time, layout, unsynchronised, values, quality });
      this.#uncommittedSkews.push(time - steadyTime);
      // An update of the same size overwrites its page in place, where REPLACE would delete and insert.
      this.#tables.run(
        `INSERT INTO frames VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET seq = excluded.seq, time = excluded.time,
         layout = excluded.layout, unsynchronised = excluded.unsynchronised, data = excluded.data`,
        seq - compacted,
        seq,
        time,
        layout.id,
        Number(unsynchronised),
        encodeRow(frame, layout),
      );
    }
  }

  /** Returns the frames, as a reader would find them. */
  committed(): StoredFrame[] {
    const frames = this.#uncommitted.splice(0);
    frames.forEach((frame, index) => {
      if (this.#uncommittedSkews[index] !== this.#skew) this.endSegment();
      this.#skew = this.#uncommittedSkews[index];
      this.#plan(frame);
    });
    return frames;
  }

  endSegment(): void {
    const last = this.#plans.at(-1);
    if (last) last.isFull = true;
  }

  /** Does one short piece of compaction. False when there is none to do. */
  step(): boolean {
    if (!this.#plans[0]?.isFull) return false;
    const compaction = this.#compaction ?? compact(this.#tables, this.#layouts, this.#plans, () => this.newestSeq);
    // Left unset while the step runs, so that one that fails starts over.
    this.#compaction = undefined;
    const { done, value: segments } = compaction.next();
    if (done) this.#plans.splice(0, segments);
    else this.#compaction = compaction;
    return true;
  }

  #plan(member: Member): void {
    if (!this.#plans.at(-1)?.admits(member)) {
      this.endSegment();
      this.#plans.push(new SegmentPlan(member));
    }
    this.#plans[this.#plans.length - 1].add(member);
    this.newestSeq = member.seq;
  }
}
