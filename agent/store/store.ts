import type { Frame } from '../../drivers/frame.ts';
import { MINUTE, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { messageOf, OperationError } from '../../foundation/errors.ts';
import { systemReason } from '../../foundation/files.ts';
import type { Log } from '../../foundation/log.ts';
import type { EventDraft } from '../alarms/event.ts';
import { type Clock, systemClock } from '../clock.ts';
import type { GatewayConfig } from '../config/gateway.ts';
import { CommitLoop } from './commit-loop.ts';
import { connectReader, type Database } from './database.ts';
import { isDamage } from './faults.ts';
import { lockFolder } from './folder-lock.ts';
import { Journal } from './journal.ts';
import { LastingReadings } from './lasting-readings.ts';
import { openDisk } from './open-disk.ts';
import { freeBytes, RESERVE_BYTES, Reserve } from './reserve.ts';
import { salvageReadings } from './salvage.ts';
import { SavedStates } from './saved-states.ts';
import { damagedPath, endSalvage, setAside } from './set-aside.ts';

const RETRY_EVERY: Milliseconds = 3 * SECOND;
/** New readings wait in memory during a salvage, so it ends after this long or when that memory is nearly full. */
const LONGEST_SALVAGE: Milliseconds = 5 * MINUTE;
const FULLEST_DURING_SALVAGE = 0.8;

/** Keeps the journal, the readings and the saved states on the disk, and goes on without it while it refuses. */
export class Store {
  readonly journal: Journal;
  readonly states: SavedStates;
  readonly readings: LastingReadings;
  /** Marks the store's own events if their time is in doubt. Set later, since the timekeeper needs the store to start. */
  dated = (draft: EventDraft): EventDraft => draft;
  readonly #dataDir: string;
  readonly #log: Log;
  readonly #clock: Clock;
  readonly #reserve: Reserve;
  #unlock: (() => void) | undefined;
  #loop: CommitLoop | undefined;
  /** The database while it can only be read. */
  #reader: Database | undefined;
  #retry: NodeJS.Timeout | undefined;
  #salvage: Promise<void> | undefined;
  /** Why the database must be set aside, until it is; then what the salvage reports. */
  #damage: { readonly reason: string; isSetAside: boolean } | undefined;
  /** Why not even events are stored. */
  #fault: string | undefined;
  #hasReportedProblem = false;
  #droppedEvents = 0;
  #hasHadFrame = false;
  #isRunning = false;
  #isClosing = false;

  constructor(gateway: GatewayConfig, log: Log, clock: Clock) {
    this.#dataDir = gateway.dataDir;
    this.#log = log;
    this.#clock = clock;
    this.#reserve = new Reserve(gateway.dataDir);
    // Deferred, since the error may come from the middle of a transaction or of an uplink's read.
    const onReadError = (error: unknown): void => {
      const loop = this.#loop;
      queueMicrotask(() => loop?.fail(error));
    };
    this.journal = new Journal({
      gateway: gateway.id,
      onAppend: ({ alarm }) => {
        if (alarm) this.readings.keep();
        void this.#loop?.sync();
      },
      onReadError,
      onDropped: (count, undelivered) => {
        this.#droppedEvents += count;
        const loss = `the oldest ${count} events were dropped, ${undelivered} of them undelivered`;
        this.#report('store.dropped', `The disk refuses events and memory is full: ${loss}`);
      },
    });
    this.states = new SavedStates(onReadError);
    this.readings = new LastingReadings({
      limits: gateway,
      log,
      report: (type, message) => this.#report(type, message),
      trimEvents: () => (this.#isRunning ? this.journal.trim() : 0),
      mayTidy: () => this.#isRunning && this.#loop?.isOpenToWrites === true,
      onError: (error) => isDamage(error) && onReadError(error),
    });
  }

  /** Rejects only for what the user must mend: a second agent, a newer schema, a folder that may not be used. */
  async start(): Promise<void> {
    await this.#connect();
    // By then the uplinks have opened their queues, which say what may be trimmed, and the clock has been judged.
    setImmediate(() => {
      this.#isRunning = true;
    });
  }

  add(frame: Frame): void {
    this.readings.add(frame);
    // Whoever has just started the agent is waiting to see a reading.
    if (!this.#hasHadFrame) this.#loop?.hurry();
    this.#hasHadFrame = true;
  }

  problem(): string | undefined {
    if (this.#fault) {
      const dropped = this.#droppedEvents > 0 ? `, and ${this.#droppedEvents} were dropped` : '';
      return `${this.#fault}; events are held in memory${dropped}`;
    }
    if (this.#salvage) return 'readings are being salvaged from a damaged database';
    return this.#loop?.problem && `${this.#loop.problem}; only events are stored`;
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    clearTimeout(this.#retry);
    await this.#salvage;
    if (!this.#loop) await this.#connect();
    await this.#loop?.finish();
    if (this.#loop?.isOpenToWrites) this.readings.close();
    const { unsynced } = this.journal;
    if (unsynced > 0) this.#log.error(`${unsynced} events could not be stored in ${this.#dataDir}.`);
    this.#disconnect();
    this.#unlock?.();
  }

  async #connect(): Promise<void> {
    const rewritesLog = this.#fault !== undefined;
    try {
      this.#disconnect();
      this.#unlock ??= lockFolder(this.#dataDir);
      if (this.#damage?.isSetAside === false) {
        setAside(this.#dataDir);
        this.#damage.isSetAside = true;
      }
      const { database, isSalvaging, missingEvents } = openDisk(this.#dataDir, this.#reserve);
      const loop = this.#attach(database);
      if (!isSalvaging) this.readings.attach(database);
      if (missingEvents > 0) {
        const cause = 'The database has gone back in time, through damage or a restored copy';
        this.#report('store.damaged', `${cause}: its last ${missingEvents} events are missing`);
      }
      const starting = loop.start(rewritesLog);
      if (isSalvaging) this.#salvage = starting.then(() => this.#salvageReadings(database, loop));
      await starting;
    } catch (error) {
      if (!(error instanceof OperationError) || this.#isRunning || this.#isClosing) return this.#recover(error);
      this.#unlock?.();
      throw error;
    }
  }

  #attach(database: Database): CommitLoop {
    this.#reader = database;
    this.#loop = new CommitLoop(database, {
      dataDir: this.#dataDir,
      journal: this.journal,
      bulk: [this.readings, this.states],
      reserve: this.#reserve,
      makeRoom: () => this.readings.makeRoom(),
      onSynced: () => this.#reportChanges(),
      onFault: (error) => void this.#recover(error),
    });
    this.#reader = undefined;
    this.journal.attach(database);
    this.states.use(database);
    return this.#loop;
  }

  #disconnect(): void {
    this.journal.detach();
    this.states.use(undefined);
    this.readings.detach();
    this.#loop?.close();
    this.#reader?.close();
    this.#loop = this.#reader = undefined;
  }

  /** Damage is dealt with at once. For anything else the journal moves to memory, and the disk is tried again later. */
  async #recover(error: unknown): Promise<void> {
    this.#loop?.halt();
    this.#disconnect();
    this.journal.leaveDisk();
    // Damage in a database that was only just made means a disk that garbles: starting over would lose the salvage.
    if (isDamage(error) && !this.#damage) {
      this.#damage = { reason: messageOf(error), isSetAside: false };
      const connecting = this.#connect();
      this.#report('store.damaged', `The database is damaged (${messageOf(error)}). It is set aside and salvaged`);
      return connecting;
    }
    this.#attachReader();
    const isNews = this.#fault === undefined;
    this.#fault = systemReason(error);
    if (isNews) {
      const consequence = 'Detection goes on, and events leave from memory. Check the disk';
      this.#report('store.failed', `Cannot write to ${this.#dataDir}: ${this.#fault}. ${consequence}`);
    }
    if (!this.#isClosing) this.#retry = setTimeout(() => this.#connect(), RETRY_EVERY);
  }

  /** A disk that refuses writes may still give up the standing alarms and the undelivered events. */
  #attachReader(): void {
    try {
      this.#reader = connectReader(this.#dataDir);
      if (this.#reader) this.journal.attach(this.#reader);
      this.states.use(this.#reader);
    } catch (error) {
      this.#log.debug(`Cannot read the database either: ${messageOf(error)}.`);
    }
  }

  async #salvageReadings(database: Database, loop: CommitLoop): Promise<void> {
    const deadline = performance.now() + LONGEST_SALVAGE;
    const mayGoOn = async (): Promise<boolean> => {
      await loop.drain();
      const hasMemory = this.readings.fullness < FULLEST_DURING_SALVAGE;
      const hasTime = performance.now() < deadline && !this.#isClosing;
      return loop.isOpenToWrites && hasMemory && hasTime && freeBytes(this.#dataDir) > 2 * RESERVE_BYTES;
    };
    try {
      if (!database.open) return;
      const isWhole = await salvageReadings(this.#dataDir, database, mayGoOn);
      await loop.sync();
      // The next start takes an interrupted salvage up again.
      if (!database.open || (this.#isClosing && !isWhole)) return;
      endSalvage(this.#dataDir);
      this.#damage = undefined;
      this.readings.attach(database);
      const extent = isWhole ? 'All that could be read' : 'For want of time or space, only part of the readings';
      this.#report('store.salvaged', `${extent} was salvaged. The damaged database is ${damagedPath(this.#dataDir)}`);
    } catch (error) {
      loop.fail(error);
    } finally {
      this.#salvage = undefined;
    }
  }

  #reportChanges(): void {
    if (this.journal.isInMemory) return;
    const problem = this.#loop?.problem;
    const wasTroubled = this.#fault !== undefined || this.#hasReportedProblem;
    if (problem && (this.#fault || !this.#hasReportedProblem)) {
      this.#report('store.failed', `Readings cannot be stored in ${this.#dataDir}: ${problem}. Events still are`);
    } else if (!problem && wasTroubled) {
      const losses = `${this.#droppedEvents} events and ${this.readings.takeUnstored()} readings were dropped`;
      this.#droppedEvents = 0;
      this.#report('store.recovered', `The disk takes everything again. Meanwhile ${losses}`);
    }
    this.#fault = undefined;
    this.#hasReportedProblem = problem !== undefined;
  }

  #report(type: string, message: string): void {
    this.#log.warn(`${message}.`);
    const time = new Date(this.#clock.wall(this.#clock.steady())).toISOString();
    this.journal.append(this.dated({ time, type, message }));
  }
}

export async function openStore(gateway: GatewayConfig, log: Log, clock: Clock = systemClock()): Promise<Store> {
  const store = new Store(gateway, log, clock);
  await store.start();
  return store;
}
