import { existsSync, readdirSync, statfsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Bytes, byteSize } from '../../../foundation/byte-size.ts';
import { MINUTE, type Milliseconds } from '../../../foundation/duration.ts';
import type { Tables } from './tables.ts';

/** The log, with what it overshoots before a checkpoint, and the space reserved for events count towards `maxSize`. */
const LOG_ALLOWANCE: Bytes = 15e6;
/** So do these folders beside the database: learnt models, and the libraries that the executable unpacks. */
const COUNTED_FOLDERS = ['models', 'native'];
const MOST_SPARE: Bytes = 1e6;
const DEFAULT_FLOOR: Bytes = 500e6;
const DEFAULT_FLOOR_SHARE = 0.05;
/** When something else fills the disk, the floor does not cost the last days of readings. */
const LEAST_SIZE: Bytes = 50e6;
const LEAST_SIZE_SHARE = 0.25;
// Whatever outlasts ordinary readings has a share, or in time it would leave no room for the last days.
const SUMMARY_SHARE = 0.25;
const EVENT_SHARE = 0.25;
/** Of the segments that still have readings. */
const ALARM_SHARE = 0.5;
const KEPT_AROUND_ALARMS: Milliseconds = 30 * MINUTE;
const PAGES_RELEASED_AT_ONCE = 1000;

export const limitKeys = {
  maxSize: byteSize(20e6)
    .prefault('4GB')
    .describe('The most that the data folder may take, apart from releases and a damaged database that was set aside.'),
  minFree: byteSize()
    .optional()
    .describe('Free space to leave on the disk. If left out, 5% of it, and 500 MB at most.'),
};

export interface Limits {
  readonly maxSize?: Bytes;
  readonly minFree?: Bytes;
}

export interface RetentionParts {
  /** Deletes a batch of events that every uplink has, and returns how many. */
  readonly trimEvents: () => number;
  /** The last frame that every uplink with telemetry has. */
  readonly deliveredSeq: () => number;
}

function bytesIn(folder: string): Bytes {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.reduce((sum, name) => sum + (statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0), 0);
}

/** Decides what goes when space is short. It goes by seq, never by the clock. */
export class Retention {
  readonly #tables: Tables;
  readonly #limits: Limits;
  readonly #parts: RetentionParts;

  constructor(tables: Tables, limits: Limits, parts: RetentionParts) {
    this.#tables = tables;
    this.#limits = limits;
    this.#parts = parts;
  }

  /** Does one short piece of work if the store is too large. False when there is none to do. */
  step(): boolean {
    const { database } = this.#tables;
    const allowed = this.#allowed();
    const { size, spare } = this.#sizes();
    if (size - spare > allowed && this.#drop(allowed)) return true;
    // Spare pages are used again soon. Giving them back rewrites others, so it is only for a limit that has shrunk.
    if (spare === 0 || size <= allowed + MOST_SPARE) return false;
    database.exec(`PRAGMA incremental_vacuum(${PAGES_RELEASED_AT_ONCE})`);
    return this.#sizes().size < size;
  }

  /** For a disk that is full: gives it some space back, unless only the last days are left. */
  makeRoom(): boolean {
    const { size, spare } = this.#sizes();
    const hasDropped = spare === 0 && size > this.#leastSize() && this.#drop(this.#allowed());
    this.#tables.database.exec(`PRAGMA incremental_vacuum(${PAGES_RELEASED_AT_ONCE})`);
    return hasDropped || spare > 0;
  }

  #sizes(): { size: Bytes; spare: Bytes } {
    const pragma = (name: string): number => this.#tables.database.pragma(name, { simple: true }) as number;
    return { size: pragma('page_count') * pragma('page_size'), spare: pragma('freelist_count') * pragma('page_size') };
  }

  #leastSize(): Bytes {
    const { blocks, bsize } = statfsSync(this.#tables.database.name);
    return Math.min(LEAST_SIZE, LEAST_SIZE_SHARE * blocks * bsize);
  }

  /** Drops the least valuable thing that is left. Undelivered events are never dropped. */
  #drop(allowed: Bytes): boolean {
    const hasManySummaries = (this.#tables.tally('summary bytes') ?? 0) > SUMMARY_SHARE * allowed;
    return this.#tables.atomically(
      () =>
        (hasManySummaries && this.#dropSummaries()) ||
        (this.#eventBytes() > EVENT_SHARE * allowed && this.#dropEvents()) ||
        this.#dropReadings() ||
        this.#dropSummaries() ||
        this.#dropEvents(),
    );
  }

  /** An estimate from the oldest, since there may be millions. */
  #eventBytes(): Bytes {
    const count = '(SELECT max(seq) FROM events) - (SELECT min(seq) FROM events)';
    const oldest = 'SELECT length(body) AS bytes FROM events ORDER BY seq LIMIT 100';
    return this.#tables.value(`SELECT (${count}) * avg(bytes) FROM (${oldest})`) ?? 0;
  }

  #allowed(): Bytes {
    const { database } = this.#tables;
    const cap = (this.#limits.maxSize ?? Infinity) - LOG_ALLOWANCE;
    if (database.memory) return cap;
    const { bavail, blocks, bsize } = statfsSync(database.name);
    const floor = this.#limits.minFree ?? Math.min(DEFAULT_FLOOR, DEFAULT_FLOOR_SHARE * blocks * bsize);
    const room = statSync(database.name).size + bavail * bsize - floor - LOG_ALLOWANCE;
    const beside = COUNTED_FOLDERS.reduce((sum, name) => sum + bytesIn(join(dirname(database.name), name)), 0);
    // Models never cost all of the readings.
    return Math.min(Math.max(cap - beside, cap / 2), Math.max(room, this.#leastSize()));
  }

  #dropReadings(): boolean {
    const tables = this.#tables;
    const raw = 'FROM segments INDEXED BY raw_segments WHERE is_raw';
    const countBefore = (seq: number): number => tables.value(`SELECT count(*) ${raw} AND last_seq < ?`, seq) ?? 0;
    const oldest = (condition: string): [number, number, number] | undefined =>
      tables.rows<[number, number, number]>(
        `SELECT last_seq, readings, last_time ${raw} AND ${condition} ORDER BY last_seq LIMIT 1`,
      )[0];
    const ordinary = oldest(`NOT EXISTS (SELECT 1 FROM keeps
      WHERE time BETWEEN first_time - ${KEPT_AROUND_ALARMS} AND last_time + ${KEPT_AROUND_ALARMS})`);
    const sparesAlarms = ordinary && countBefore(ordinary[0]) <= ALARM_SHARE * countBefore(Number.MAX_SAFE_INTEGER);
    const chosen = sparesAlarms ? ordinary : oldest('true');
    if (!chosen) return false;
    const [segment, readings, lastTime] = chosen;
    if (!sparesAlarms) {
      tables.run(`DELETE FROM keeps WHERE seq <= ? AND abs(time - ?) > ${KEPT_AROUND_ALARMS}`, segment, lastTime);
    }
    tables.run('DELETE FROM blocks WHERE segment = ?', segment);
    tables.run('UPDATE segments SET is_raw = 0 WHERE last_seq = ?', segment);
    tables.addTo('dropped readings', readings);
    if (segment > this.#parts.deliveredSeq()) tables.addTo('dropped unsent', readings);
    return true;
  }

  #dropSummaries(): boolean {
    const tables = this.#tables;
    const sql = 'SELECT last_seq, readings FROM segments WHERE NOT is_raw ORDER BY last_seq LIMIT 1';
    const [oldest] = tables.rows<[number, number]>(sql);
    if (!oldest) return false;
    const [segment, readings] = oldest;
    const sizes = tables.rows<[number]>('DELETE FROM summaries WHERE segment = ? RETURNING length(data)', segment);
    tables.run('DELETE FROM segments WHERE last_seq = ?', segment);
    tables.addTo('summary bytes', -sizes.reduce((sum, [size]) => sum + size, 0));
    tables.addTo('dropped summarised', readings);
    return true;
  }

  #dropEvents(): boolean {
    const count = this.#parts.trimEvents();
    this.#tables.addTo('dropped events', count);
    return count > 0;
  }
}
