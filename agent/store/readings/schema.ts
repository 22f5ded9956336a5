import type { Database } from '../database.ts';

export const READINGS_SCHEMA = `
  -- A device's points at some time, as JSON.
  CREATE TABLE layouts (id INTEGER PRIMARY KEY, device TEXT NOT NULL, points TEXT NOT NULL);
  -- A row for each frame that is not yet compacted, in the slot that is its seq less the last compacted one.
  -- Older rows are overwritten, not deleted: that writes half as much as freeing and taking pages does.
  CREATE TABLE frames (
    slot INTEGER PRIMARY KEY, seq INTEGER NOT NULL, time INTEGER NOT NULL, layout INTEGER NOT NULL,
    unsynchronised INTEGER NOT NULL, data BLOB NOT NULL
  );
  -- A run of frames that were compacted together. Times in its blocks and summaries count from first_time.
  CREATE TABLE segments (
    last_seq INTEGER PRIMARY KEY, first_seq INTEGER NOT NULL, first_time INTEGER NOT NULL, last_time INTEGER NOT NULL,
    unsynchronised INTEGER NOT NULL, readings INTEGER NOT NULL, is_raw INTEGER NOT NULL
  );
  CREATE INDEX raw_segments ON segments (last_seq) WHERE is_raw;
  CREATE TABLE blocks (segment INTEGER NOT NULL, layout INTEGER NOT NULL, data BLOB NOT NULL, UNIQUE (segment, layout));
  CREATE TABLE summaries (segment INTEGER NOT NULL, layout INTEGER NOT NULL, data BLOB NOT NULL, UNIQUE (segment, layout));
  -- When an alarm was raised or cleared, and the frame that came last before it.
  CREATE TABLE keeps (seq INTEGER PRIMARY KEY, time INTEGER NOT NULL);
  CREATE INDEX keep_times ON keeps (time);
  CREATE TABLE tallies (name TEXT NOT NULL UNIQUE, value INTEGER NOT NULL);
`;

/** After a salvage: drops what has lost the rows that give it meaning, and counts again. */
export function repairReadings(database: Database): void {
  database.exec(`
    DELETE FROM frames WHERE layout NOT IN (SELECT id FROM layouts);
    DELETE FROM blocks WHERE layout NOT IN (SELECT id FROM layouts) OR segment NOT IN (SELECT last_seq FROM segments);
    DELETE FROM summaries WHERE layout NOT IN (SELECT id FROM layouts) OR segment NOT IN (SELECT last_seq FROM segments);
    REPLACE INTO tallies SELECT 'compacted', max(
      coalesce((SELECT max(last_seq) FROM segments), 0),
      coalesce((SELECT max(seq - slot) FROM frames), 0),
      coalesce((SELECT value FROM tallies WHERE name = 'compacted'), 0));
    REPLACE INTO tallies SELECT 'summary bytes', coalesce(sum(length(data)), 0) FROM summaries;
  `);
}
