import type { Frame } from '../../drivers/frame.ts';
import type { Log } from '../../foundation/log.ts';
import type { GatewayConfig } from '../config/gateway.ts';
import { type Pending, startCommitLoop } from './commit-loop.ts';
import { openForWriting } from './database.ts';
import { lockFolder } from './folder-lock.ts';
import { frameWriter } from './frame-writer.ts';
import { Journal } from './journal.ts';
import { SavedStates } from './saved-states.ts';

/** Frames wait in memory while the disk refuses them, up to this many. */
const MOST_WAITING_FRAMES = 10_000;

export interface Store {
  readonly journal: Journal;
  readonly states: SavedStates;
  add(frame: Frame): void;
  problem(): string | undefined;
  close(): Promise<void>;
}

export async function openStore(gateway: GatewayConfig, log: Log): Promise<Store> {
  const unlock = lockFolder(gateway.dataDir);
  const database = openForWriting(gateway.dataDir);
  const writeFrames = frameWriter(database);
  const waiting: Frame[] = [];
  const frames: Pending = { write: () => writeFrames(waiting), committed: () => waiting.splice(0) };
  const journal: Journal = new Journal(database, gateway.id, () => commits.sync());
  const states = new SavedStates(database);
  const commits = await startCommitLoop(database, [frames, journal, states], log);
  await commits.sync();

  return {
    journal,
    states,
    add(frame) {
      if (waiting.push(frame) > MOST_WAITING_FRAMES) waiting.shift();
    },
    problem: commits.problem,
    async close() {
      await commits.stop();
      database.close();
      unlock();
    },
  };
}
