import { closeSync, fdatasync, fstatSync, openSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { connect, type Database } from './database.ts';

const syncFile = promisify(fdatasync);

/**
 * Takes syncing and checkpointing over from SQLite, which would wait for the disk on the polling thread.
 * It keeps SQLite's own order: the log is synced before it is copied, the database before the log starts again,
 * and the log's new header before new frames overwrite old ones.
 */
export class WriteAheadLog {
  readonly #database: Database;
  /** While this connection reads, nothing later than its snapshot is copied and the log cannot start again. */
  readonly #pin: Database;
  readonly #logFile: number;
  /** Closing this drops the process's locks on the database, so it is closed last. */
  readonly #databaseFile: number;

  constructor(database: Database) {
    this.#database = database;
    this.#logFile = openSync(`${database.name}-wal`, 'r');
    this.#databaseFile = openSync(database.name, 'r');
    this.#pin = connect(dirname(database.name), database.name, { readonly: true });
    this.#pin.pragma('user_version');
    database.pragma('synchronous = OFF');
    database.pragma('wal_autocheckpoint = 0');
  }

  get bytes(): number {
    return fstatSync(this.#logFile).size;
  }

  sync(): Promise<void> {
    return syncFile(this.#logFile);
  }

  /** A killed agent may have left any of these unsynced. */
  async syncEverything(): Promise<void> {
    const folder = await open(dirname(this.#database.name), 'r');
    await Promise.all([folder.sync(), syncFile(this.#databaseFile), this.sync()]).finally(() => folder.close());
  }

  /**
   * Copies the bulk of the log while commits go on, then calls `hold` and copies the little that came since.
   * From `hold` until this settles, the caller must not write.
   */
  async checkpoint(hold: () => void): Promise<void> {
    await this.#copy(hold);
    await this.#copy(() => {});
    // This one-page commit starts the log again. It is safe with the old header as well as the new.
    this.#touch();
    await this.sync();
  }

  /** With the reader closed last, the log and its index stay, without which a read-only disk cannot be read. */
  close(isSound: boolean): void {
    try {
      if (isSound) this.#database.exec('PRAGMA synchronous = NORMAL; PRAGMA wal_checkpoint(TRUNCATE)');
    } catch {
      // The log still holds everything.
    }
    this.#database.close();
    this.#pin.close();
    closeSync(this.#logFile);
    closeSync(this.#databaseFile);
  }

  async #copy(whilePinned: () => void): Promise<void> {
    this.#pin.exec('BEGIN; PRAGMA user_version');
    try {
      await this.sync();
      this.#database.pragma('wal_checkpoint(PASSIVE)');
      await syncFile(this.#databaseFile);
      whilePinned();
    } finally {
      if (this.#pin.inTransaction) this.#pin.exec('COMMIT');
    }
  }

  #touch(): void {
    this.#database.pragma(`user_version = ${this.#database.pragma('user_version', { simple: true })}`);
  }
}
