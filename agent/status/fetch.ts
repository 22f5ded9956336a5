import { readGateway } from '../config/gateway.ts';
import { YamlSource } from '../config/yaml-source.ts';
import { askAgent } from '../control/socket.ts';
import { databaseBytes, openForReading } from '../store/database.ts';
import { readJournalState } from '../store/journal-reader.ts';
import { VERSION } from '../version.ts';
import type { Status } from './status.ts';
import { storeSpace } from './store-space.ts';

/** From the running agent, or else what the store remembers. */
export async function fetchStatus(configFile: string): Promise<Status> {
  const source = new YamlSource(configFile);
  const gateway = source.finish(readGateway(source));
  const live = await askAgent<Status>(gateway.dataDir, 'status');
  if (live) return live;

  const database = openForReading(gateway.dataDir);
  const journal = database && readJournalState(database);
  database?.close();
  const seq = journal?.seq ?? 0;
  return {
    gateway: gateway.id,
    version: VERSION,
    running: false,
    time: new Date().toISOString(),
    journal: journal?.id,
    seq,
    alarms: journal?.standing.filter(({ held }) => !held) ?? [],
    held: journal?.standing.filter(({ held }) => held) ?? [],
    silences: [],
    devices: [],
    points: [],
    monitors: [],
    uplinks: source.names(['uplinks']).map((name) => ({
      name,
      connected: false,
      backlog: (journal?.position ?? 0) - (journal?.cursors.get(name) ?? 0),
    })),
    store: { bytes: databaseBytes(gateway.dataDir), ...storeSpace(gateway) },
  };
}
