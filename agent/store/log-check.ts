// SQLite silently ends its write-ahead log at the first frame with a wrong checksum (sqlite.org/fileformat2.html, 4.1).
import { closeSync, openSync, readSync } from 'node:fs';
import { fileBytes } from './database.ts';
import { DamageError } from './faults.ts';

const HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
/** The magic number of a log whose checksums are little-endian, as on all supported processors. */
const MAGIC = 0x377f0682;
/** A power cut can leave a hole among the commits since the last sync. More than these behind a hole were synced. */
const MOST_UNSYNCED_COMMITS = 12;

type Checksum = [number, number];

function extend([first, second]: Checksum, bytes: Buffer, start: number, end: number): Checksum {
  for (let at = start; at < end; at += 8) {
    first = (first + bytes.readInt32LE(at) + second) | 0;
    second = (second + bytes.readInt32LE(at + 4) + first) | 0;
  }
  return [first, second];
}

function isStoredAt([first, second]: Checksum, bytes: Buffer, at: number): boolean {
  return first === bytes.readInt32BE(at) && second === bytes.readInt32BE(at + 4);
}

function countStrandedCommits(file: number): number {
  const header = Buffer.alloc(HEADER_BYTES);
  readSync(file, header);
  let sum = extend([0, 0], header, 0, 24);
  if (header.readUInt32BE(0) !== MAGIC || !isStoredAt(sum, header, 24)) return Infinity;
  const salt = header.readBigUInt64BE(16);
  const frame = Buffer.alloc(FRAME_HEADER_BYTES + header.readUInt32BE(8));
  let isWhole = true;
  let stranded = 0;
  while (readSync(file, frame) === frame.length) {
    const isCurrent = frame.readBigUInt64BE(8) === salt;
    if (isWhole) sum = extend(extend(sum, frame, 0, 8), frame, FRAME_HEADER_BYTES, frame.length);
    isWhole &&= isCurrent && isStoredAt(sum, frame, 16);
    const endsCommit = frame.readUInt32BE(4) > 0;
    if (!isWhole && isCurrent && endsCommit) stranded++;
  }
  return stranded;
}

/** Throws if opening the database would discard synced commits without a word. */
export function checkLog(databasePath: string): void {
  const path = `${databasePath}-wal`;
  if (fileBytes(path) <= HEADER_BYTES) return;
  if (fileBytes(databasePath) === 0) throw new DamageError('only its log is left');
  const file = openSync(path, 'r');
  try {
    if (countStrandedCommits(file) > MOST_UNSYNCED_COMMITS) throw new DamageError('its write-ahead log is damaged');
  } finally {
    closeSync(file);
  }
}
