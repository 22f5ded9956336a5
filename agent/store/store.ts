import type { Frame } from '../../drivers/frame.ts';
import type { Log } from '../../foundation/log.ts';
import { type Clock, systemClock } from '../clock.ts';
import type { GatewayConfig } from '../config/gateway.ts';
import { startCommitLoop } from './commit-loop.ts';
import { openForWriting } from './database.ts';
import { lockFolder } from './folder-lock.ts';
import { Journal } from './journal.ts';
import { Readings } from './readings/readings.ts';
import { SavedStates } from './saved-states.ts';

export interface Store {
  readonly journal: Journal;
  readonly readings: Readings;
  readonly states: SavedStates;
  add(frame: Frame): void;
  problem(): string | undefined;
  close(): Promise<void>;
}

export async function openStore(gateway: GatewayConfig, log: Log, clock: Clock = systemClock()): Promise<Store> {
  const unlock = lockFolder(gateway.dataDir);
  const database = openForWriting(gateway.dataDir);
  const report = (type: string, message: string): void =>
    void journal.append({ time: new Date(clock.wall(clock.steady())).toISOString(), type, message });
  const readings = new Readings(database, { limits: gateway, log, report, trimEvents: () => 0 });
  const journal: Journal = new Journal(database, gateway.id, () => commits.sync());
  const states = new SavedStates(database);
  const commits = await startCommitLoop(database, [readings, journal, states], log);
  await commits.sync();

  return {
    journal,
    states,
    readings,
    add: (frame) => readings.add(frame),
    problem: commits.problem,
    async close() {
      await commits.stop();
      readings.close();
      database.close();
      unlock();
    },
  };
}
