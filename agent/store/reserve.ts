import { randomBytes } from 'node:crypto';
import { statfsSync, truncateSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileBytes } from './database.ts';

export const RESERVE_BYTES = 8 * 2 ** 20;
const PIECE_BYTES = 128 * 2 ** 10;
/** Readings need at least this much beyond the reserve. */
const ELBOW_ROOM_BYTES = 2 ** 20;

export function freeBytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

/** Disk space that is held for events, as a file that shrinks when they need it. */
export class Reserve {
  readonly #dataDir: string;
  readonly #path: string;

  constructor(dataDir: string) {
    this.#dataDir = dataDir;
    this.#path = join(dataDir, 'events.reserve');
  }

  /** Frees one piece, so that whatever filled the disk cannot take the rest. False if only `keep` bytes are left. */
  release(keep = 0): boolean {
    try {
      const bytes = fileBytes(this.#path);
      if (bytes <= keep) return false;
      truncateSync(this.#path, Math.max(keep, bytes - PIECE_BYTES));
      return true;
    } catch {
      return false;
    }
  }

  /** Resolves to whether the reserve is whole, with room to spare. It never takes the last of the disk. */
  async refill(): Promise<boolean> {
    try {
      const missing = RESERVE_BYTES - fileBytes(this.#path);
      if (freeBytes(this.#dataDir) < missing + ELBOW_ROOM_BYTES) return false;
      // Random, because a compressing file system would hold no space for zeros.
      const piece = randomBytes(PIECE_BYTES);
      for (let added = 0; added < missing; added += PIECE_BYTES) await appendFile(this.#path, piece);
      return true;
    } catch {
      return false;
    }
  }
}
